/** Fetches one version of a chart from a Helm repository or an OCI registry. */
import { pipeline } from 'node:stream/promises';
import type { RemoteContent } from '../protocol/seed';
import { type Mapping, selectMappings, selectStrings } from '../spec/data';
import { parseImage } from '../spec/image-reference';
import { parseYaml } from '../spec/yaml';
import { sha256OfFile } from '../store/digest';
import { writeLargeFile } from '../store/large-files';
import { expectSuccess, persistently, save } from './download';
import { Repository } from './registry';
import type { Sources } from './services';

type Chart = Extract<RemoteContent, { kind: 'chart' }>;

const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';

export async function fetchChart(given: Chart, file: string, sources: Sources): Promise<void> {
  const chart = { ...given, repository: given.repository.replace(/\/+$/, '') };
  try {
    await (chart.repository.startsWith('oci://') ? fromRegistry(chart, file, sources) : fromRepository(chart, file));
    const actual = await sha256OfFile(file);
    if (chart.sha256 && actual !== chart.sha256) throw new Error(`its SHA-256 is ${actual}, not ${chart.sha256}`);
  } catch (cause) {
    throw new Error(`Cannot fetch the chart ${chart.name} ${chart.version} from ${chart.repository}`, { cause });
  }
}

async function fromRegistry({ repository, name, version }: Chart, file: string, sources: Sources): Promise<void> {
  // A tag cannot have a plus, so Helm pushes it as an underscore.
  const image = parseImage(`${repository.slice('oci://'.length)}/${name}:${version.replaceAll('+', '_')}`);
  if (!image) throw new Error('that is no name in a registry');
  const registry = new Repository(image, sources);
  const manifest: unknown = JSON.parse((await registry.manifest(image.version)).body.toString());
  const layer = selectMappings(manifest, 'layers.*').find(({ mediaType }) => mediaType === CHART_LAYER);
  if (!layer) throw new Error('what has that name is no chart');
  await registry.saveBlob(String(layer.digest), file);
}

async function fromRepository({ repository, name, version }: Chart, file: string): Promise<void> {
  const index = await persistently(async () => expectSuccess(await fetch(`${repository}/index.yaml`)).text());
  const entries = entriesOf(index, name);
  const bare = (text: unknown) => String(text).replace(/^v/, '');
  const entry = entries.find((one) => bare(one.version) === bare(version));
  const [[url], [digest]] = [selectStrings(entry, 'urls.*'), selectStrings(entry, 'digest')];
  if (!url) {
    const others = entries.slice(0, 5).map((one) => String(one.version));
    throw new Error(others.length > 0 ? `it lacks that version, but has ${others.join(', ')}` : 'it has no such chart');
  }
  await persistently(async () => {
    const response = await fetch(new URL(url, `${repository}/`));
    if (digest) await save(response, file, digest.replace('sha256:', ''));
    else await pipeline(expectSuccess(response).body ?? [], writeLargeFile(file));
  });
}

/** An index can have tens of megabytes. Where it is laid out as Helm writes it, only this chart's part is parsed. */
function entriesOf(index: string, name: string): Mapping[] {
  const lines = index.split(/\r?\n/);
  const start = lines.indexOf(`  ${name}:`);
  const end = lines.findIndex((line, at) => at > start && /^( {2})?[^ #-]/.test(line));
  const text = start < 0 ? index : ['entries:', ...lines.slice(start, end < 0 ? undefined : end)].join('\n');
  if (start < 0 && !index.includes(name)) return [];
  const [charts] = selectMappings(parseYaml(text, 'literal').values[0], 'entries');
  return selectMappings(charts?.[name], '*');
}

/** Helm charts. None is rendered here: a template may ask the cluster, or make a new key at each render. */
import { posix } from 'node:path';
import { ADDON_FILES } from '../../protocol/addons';
import { bytes, yaml } from '../../protocol/content';
import type { Content } from '../../protocol/seed';
import { formatKey, type Key, keyed } from '../../spec/findings';
import type { ChartOptions } from '../../spec/options';
import { memberOf } from '../downloads';
import type { Feature, NodeBuilder } from '../node-builder';

const GZIP = Buffer.from([0x1f, 0x8b]);

export const charts: Feature = (node) => {
  for (const [options, key] of keyed(node.spec.addons.charts, 'addons', 'charts')) {
    const { name, namespace = 'default', values = {}, wait = false, timeoutSeconds = 300, keepData = true } = options;
    const files = {
      ...(options.repository ? remoteChart(node, options, key) : localChart(node, options, key)),
      [ADDON_FILES.values]: yaml(values),
      [ADDON_FILES.helm]: memberOf(node, 'helm', 'helm'),
    };
    const chart = { release: { name, namespace, wait, timeoutSeconds, keepData }, files };
    const addon = { name: `chart.${namespace}.${name}`, objects: [], chart, key };
    if (node.addons.some((one) => one.name === addon.name))
      node.findings.report('keys-conflict', key, `Two charts are called ${name} in ${namespace}. Rename one.`);
    node.addons.push(addon);
  }
};

function remoteChart({ findings }: NodeBuilder, options: ChartOptions, key: Key): Record<string, Content> {
  const { repository = '', chart: name, version = '', sha256 } = options;
  if (!version) {
    const message = `${formatKey(key)} needs version, so that each deploy and rollback gets the same chart. Add it.`;
    findings.report('key-missing', key, message);
  }
  if (!/^[\w][\w.-]*$/.test(name)) {
    const message = `With a repository, ${formatKey([...key, 'chart'])} is the chart's name alone. Move the rest there.`;
    findings.report('value-invalid', [...key, 'chart'], message);
  }
  return { [ADDON_FILES.chart]: { kind: 'chart', repository, name, version, sha256: sha256?.toLowerCase() } };
}

function localChart({ local, findings }: NodeBuilder, options: ChartOptions, parent: Key): Record<string, Content> {
  const { chart } = options;
  const key = [...parent, 'chart'];
  const refuse = (cause: string) => {
    findings.report('value-invalid', key, `${cause}.`);
    return {};
  };
  if (chart.includes('://')) return refuse(`${formatKey(key)} is a URL. Give it as repository, chart and version`);
  for (const pin of (['version', 'sha256'] as const).filter((one) => options[one] !== undefined)) {
    const message = `${formatKey([...parent, pin])} is for a chart from a repository. Add repository, or remove it.`;
    findings.report('keys-conflict', [...parent, pin], message);
  }

  const names = local.list(chart, key);
  const files = names.map((name) => [name, local.bytes(posix.join(chart, name), key)] as const);
  const [, archive] = files.find(([name]) => name === '') ?? [];
  if (archive && !archive.subarray(0, 2).equals(GZIP))
    return refuse(`${chart} is no chart's archive. Name the chart's folder, or what helm package makes of it`);
  if (names.some(Boolean) && !names.includes('Chart.yaml'))
    return refuse(`${chart} has no Chart.yaml. Name the chart's own folder`);
  if (names.some((name) => /\p{Cc}/u.test(name))) return refuse(`A file in ${chart} has a line break in its name`);
  return Object.fromEntries(files.map(([name, data]) => [posix.join(ADDON_FILES.chart, name), bytes(data ?? '')]));
}

/** An add-on travels to the deploy handler as a seed, like the files of a node. */
import { ADDON_FILES, ADDON_KIND, type AddonDescription } from '../../protocol/addons';
import { documentOf, json, parseContent, yaml } from '../../protocol/content';
import type { Content, Seed, SeedFile } from '../../protocol/seed';
import { PROTOCOL } from '../../protocol/version';
import { selectMappings } from '../../spec/data';
import { headOf, unlisted } from '../../spec/objects';
import type { Addon } from '../model';

/** The objects that others need go first. */
const FIRST = ['Namespace', 'CustomResourceDefinition'];

export function seedOf({ name, objects, leaves = {}, namespace, chart }: Addon): Seed {
  const rank = ({ kind }: { kind?: unknown }) => (FIRST.includes(String(kind)) ? 0 : 1);
  const ordered = objects.flatMap(unlisted).sort((a, b) => rank(a) - rank(b));
  const description: AddonDescription = { name, objects: ordered.map(headOf), namespace, release: chart?.release };
  const contents = {
    [ADDON_FILES.description]: json(description),
    [ADDON_FILES.objects]: yaml(...ordered),
    ...chart?.files,
  };
  return { kind: ADDON_KIND, protocol: PROTOCOL, leaves, units: [], files: Object.entries(contents).map(fileOf) };
}

export function addonOf({ files, leaves }: Seed): Addon {
  const contents = Object.fromEntries(files.map(({ path, content }) => [path, content]));
  const { [ADDON_FILES.description]: description = json({}), [ADDON_FILES.objects]: objects, ...others } = contents;
  const { name, namespace, release } = documentOf(description) as AddonDescription;
  const documents = selectMappings(objects && parseContent(objects), '*');
  return { name, objects: documents, leaves, namespace, chart: release && { release, files: others } };
}

function fileOf([path, content]: [string, Content]): SeedFile {
  return { path, content, mode: '0600', uid: 0, gid: 0 };
}

import { posix } from 'node:path';
import { UNREADABLE, usersYaml, yaml } from '../../protocol/content';
import { PATHS } from '../../protocol/conventions';
import type { Content } from '../../protocol/seed';
import { selectMappings, selectStrings } from '../../spec/data';
import { keyed } from '../../spec/findings';
import type { YamlSource } from '../../spec/local-files';
import type { Feature } from '../node-builder';

/** The user's own static pods. */
export const staticPods: Feature = (node) => {
  if (node.kind === 'workers') return;
  for (const [name, key] of keyed(node.spec.staticPods, 'staticPods')) {
    const source = node.local.yaml(name, key);
    // kubelet skips a file whose name starts with a dot.
    const path = `${PATHS.manifests}/${posix.basename(name.replaceAll('\\', '/')).replace(/^\.+/, '')}`;
    node.addFile(path, source ? withEnvironment(source, node.environment) : UNREADABLE, { key });
  }
};

/** The pod's manifest with our environment variables added. A variable that the pod sets itself wins. */
function withEnvironment(source: YamlSource, environment: Record<string, string>): Content {
  if (Object.keys(environment).length === 0) return usersYaml(source);
  for (const container of ['containers', 'initContainers'].flatMap((list) =>
    selectMappings(source.values, `*.spec.${list}.*`),
  )) {
    const own = selectStrings(container, 'env.*.name').map((name) => name.toUpperCase());
    const added = Object.entries(environment).filter(([name]) => !own.includes(name.toUpperCase()));
    container.env = [...selectMappings(container, 'env.*'), ...added.map(([name, value]) => ({ name, value }))];
  }
  return yaml(...source.values);
}

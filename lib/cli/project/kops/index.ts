/** Turns a kops Cluster and its InstanceGroups into a `cluster.yaml` and its side files. */
import type { Mapping } from '../../../spec/data';
import { importAccess } from './access';
import { importAddons } from './addons';
import { importClusterSettings } from './cluster';
import { importComponents } from './components';
import type { Import } from './context';
import { readKopsFiles } from './documents';
import { Draft } from './draft';
import { importEtcd } from './etcd';
import { FileAssets } from './files';
import { groupsOf } from './groups';
import { importClusterKubelet } from './kubelet';
import { importServers } from './machines';
import { importNetwork } from './network';
import type { Outcome } from './setting';
import { Target } from './target';
import { importHooks, importSysctls } from './units';
import { importWorkers } from './workers';

/** A setting's first outcome stands. So the options take their settings first, the flags next, and the reasons last. */
const PARTS: ((context: Import) => void)[] = [
  importNetwork,
  importAccess,
  importAddons,
  importEtcd,
  importComponents,
  importClusterKubelet,
  importServers,
  importWorkers,
  ({ assets }) => assets.addTheRest(),
  importHooks,
  importSysctls,
  importClusterSettings,
];

export interface Imported {
  readonly options: Mapping;
  /** By their paths, which are relative to `cluster.yaml`. */
  readonly sideFiles: ReadonlyMap<string, Buffer>;
  /** What has become of each setting, in the order of the files. */
  readonly outcomes: Outcome[];
}

export function fromKops(files: readonly string[]): Imported {
  const { cluster, groups: objects, all } = readKopsFiles(files);
  const [spec, groups, draft] = [cluster.get('spec'), groupsOf(objects), new Draft()];
  draft.copy(cluster.get('metadata.name'), 'name');
  draft.copy(spec.get('kubernetesVersion'), 'kubernetesVersion');
  for (const object of [cluster, ...groups.map((group) => group.object)]) {
    for (const field of ['apiVersion', 'kind']) object.get(field).carry('cluster.yaml');
    object.get('metadata').leave('obsolete', "It is kops's own bookkeeping.");
  }

  const target = new Target(spec.get('kubernetesVersion').text);
  const context = { spec, groups, draft, target, assets: new FileAssets(spec, groups, draft) };
  for (const part of PARTS) part(context);
  return {
    options: inUsualOrder(draft.options),
    sideFiles: draft.sideFiles,
    outcomes: all.flatMap((one) => one.outcomes()),
  };
}

const FIRST_KEYS = ['name', 'kubernetesVersion', 'network', 'endpoint', 'masters', 'apiServers', 'workers'];

function inUsualOrder(options: Mapping): Mapping {
  const keys = new Set([...FIRST_KEYS.filter((key) => key in options), ...Object.keys(options).sort()]);
  return Object.fromEntries([...keys].map((key) => [key, options[key]]));
}

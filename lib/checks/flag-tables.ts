import { readdirSync } from 'node:fs';
import { etcdVersion } from '../plan/components/etcd';
import { packagePath, readAsset } from '../spec/assets';
import type { ClusterSpec } from '../spec/cluster-spec';
import { parseVersion } from '../spec/values';

export type FlagType = 'bool' | 'int' | 'float' | 'duration' | 'ip' | 'port-range' | 'switches' | 'text';

/** One release, as `scripts/flag-tables.ts` found its binaries to be. */
export interface FlagTable {
  readonly programs: Partial<Record<string, { flags: Record<string, FlagType>; removed: string[] }>>;
  readonly plugins?: string[];
  readonly removedPlugins?: string[];
  /** Each gate, with the value that it is locked to, if it is. */
  readonly gates?: Record<string, boolean | null>;
  readonly removedGates?: string[];
  readonly ciphers?: string[];
}

export interface Reference {
  readonly table: FlagTable;
  /** The release that the cluster runs, such as `Kubernetes 1.36`, and the one that the table is of. */
  readonly release: string;
  readonly tableRelease: string;
}

const loaded = new Map<string, FlagTable>();

/** The table of a program's release, or else of the newest release before it. */
export function referenceFor(program: string, spec: ClusterSpec): Reference | undefined {
  const [product, major, minor] =
    program === 'etcd'
      ? ['etcd', 3, parseVersion(etcdVersion(spec.etcd?.version))?.minor ?? 0]
      : ['Kubernetes', 1, spec.version.minor];
  const prefix = `${product.toLowerCase()}-${major}.`;
  const minors = readdirSync(packagePath('assets', 'flags'))
    .filter((file) => file.startsWith(prefix))
    .map((file) => parseInt(file.slice(prefix.length)));
  const nearest = Math.max(...minors.filter((one) => one <= minor));
  if (nearest < 0) return undefined;

  const file = `flags/${prefix}${nearest}.json`;
  const table = loaded.get(file) ?? (JSON.parse(readAsset(file)) as FlagTable);
  loaded.set(file, table);
  return (
    table.programs[program] && {
      table,
      release: `${product} ${major}.${minor}`,
      tableRelease: `${product} ${major}.${nearest}`,
    }
  );
}

/**
 * The outline: what a construct leaves in the cloud assembly beside its seeds, so that the CLI can explain a cluster
 * without the app or its files. It is an asset that the template names, so a deployed stack has it too. No node and no
 * function reads it.
 */
import type { Seed } from '../protocol/seed';
import type { ClusterSpec } from '../spec/cluster-spec';
import { isMapping, type Mapping } from '../spec/data';
import { mapDurations } from '../spec/durations';
import { etcdVersion } from './components/etcd';
import type { NodePlan, Origin, PlannedProgram } from './model';

export const OUTLINE_FORMAT = 1;

/** The key, in the `Metadata` of one of the construct's resources, of its `OutlineEntry`. */
export const OUTLINE_KEY = 'kubeseed:outline';

export interface OutlineEntry {
  /** The construct's path, and for a `WorkerGroup` that of its `ControlPlane`. */
  readonly Path: string;
  readonly ControlPlane?: string;
  /** The S3 URI of the outline. */
  readonly Asset: unknown;
  /**
   * The JSON of what each CDK token in the options resolves to. It is kept as text, so that it adds no dependency to
   * the stack.
   */
  readonly Tokens: string;
}

export interface Outline {
  readonly format: number;
  /** The options with their defaults filled in, and with values that may be secret concealed. */
  readonly options: Mapping;
  /** By the kind of node. */
  readonly nodes: Partial<Record<string, NodeOutline>>;
}

/** What a plan has beyond its seed. */
export interface NodeOutline {
  /** In the order of the seed's files. */
  readonly origins: readonly Origin[];
  readonly programs: readonly PlannedProgram[];
}

export function nodeOutlineOf({ files, programs }: NodePlan): NodeOutline {
  return { origins: files.map(({ origin }) => origin), programs };
}

export function planFrom(name: string, seed: Seed, { origins, programs }: NodeOutline): NodePlan {
  const files = seed.files.map((file, index) => ({ ...file, origin: origins[index] ?? { label: name, key: [] } }));
  return { ...seed, name, files, programs, mappings: [], addons: [] };
}

/** The fields that a spec computes, which are therefore not options. */
const DERIVED =
  /^(given|version|seconds|iamRoles|endpoint\.drainSeconds|(masters|apiServers|workers)\.(architecture|version))$/;

/** The options that are in force: each that was given, and the defaults of the others. */
export function optionsInForce(spec: ClusterSpec): Mapping & { readonly workers: Mapping[] } {
  const respelled = {
    ...mapDurations((name) => durationText(spec.seconds[name])),
    endpoint: { drainTime: durationText(spec.endpoint.drainSeconds) },
    etcd: { version: etcdVersion(spec.etcd?.version) },
  };
  return merged([spec.given, spec, respelled], '') as Mapping & { workers: Mapping[] };
}

/** In the largest unit that fits, so that `24h` and `Duration.days(1)` are the same. */
export function durationText(seconds: number): string {
  const units = Object.entries({ d: 86_400, h: 3600, m: 60 });
  const [unit, size] = units.find(([, one]) => seconds >= one && seconds % one === 0) ?? ['s', 1];
  return `${seconds / size}${unit}`;
}

/** The last layer that has a value decides. */
function merged(layers: unknown[], path: string): unknown {
  const top = layers.findLast((layer) => layer !== undefined);
  if (Array.isArray(top)) return top.map((item: unknown) => merged([item], path));
  if (!isMapping(top)) return top;

  const mappings = layers.filter(isMapping);
  const entries = [...new Set(mappings.flatMap(Object.keys))].flatMap((name): [string, unknown][] => {
    const inner = path ? `${path}.${name}` : name;
    const values = mappings.filter((one) => Object.hasOwn(one, name)).map((one) => one[name]);
    return DERIVED.test(inner) ? [] : [[name, merged(values, inner)]];
  });
  return Object.fromEntries(entries);
}

/** What each release of Kubernetes and etcd accepts. A table is read from disk only when something asks for it. */
import { existsSync } from 'node:fs';
import { packagePath, readAsset } from '../../spec/assets';
import { OLDEST_MINOR } from '../../spec/cluster-spec';
import { isList, type Fields, type Shape } from '../shapes';
import { changed } from './changes';
import type { Bounds, Changes, Names, ObjectShapes, Shapes } from './tables';

const PRODUCTS = { kubernetes: ['Kubernetes', 1], etcd: ['etcd', 3] } as const;

type Product = keyof typeof PRODUCTS;

export class Release {
  /** Such as `Kubernetes 1.36`. */
  readonly name: string;
  /** Whether its table came from running its programs or from reading about them, or it is newer than every table. */
  readonly basis: 'run' | 'read' | 'none';
  /** The newest release, up to this one, whose programs were run. Fields and bounds are that release's. */
  readonly run: Release;

  private readonly folder: string;
  private readonly previous?: Release;
  private readonly tables = new Map<string, unknown>();

  constructor(
    product: Product,
    readonly minor: number,
    previous: () => Release,
  ) {
    const [title, major] = PRODUCTS[product];
    this.name = `${title} ${major}.${minor}`;
    this.folder = `releases/${product}-${major}.${minor}`;
    const has = (table: string) => existsSync(packagePath('assets', this.folder, `${table}.json`));
    this.basis = has('names') ? 'run' : has('changes') ? 'read' : 'none';
    this.previous = this.basis === 'run' ? undefined : previous();
    this.run = this.previous?.run ?? this;
  }

  /** The newest release, up to this one, that has a table. */
  get tabled(): Release {
    return this.basis === 'none' && this.previous ? this.previous.tabled : this;
  }

  get names(): Names {
    const { previous } = this;
    return this.remember('names', () => (previous ? changed(previous.names, this.changes) : this.read('names')));
  }

  get bounds(): Bounds {
    return this.run.remember('bounds', () => this.run.read('bounds'));
  }

  /** The kinds that the API server has built in. */
  get objects(): ObjectShapes {
    return this.run.remember('objects', () => linked(this.run.read<ObjectShapes>('objects')));
  }

  /** The shape of a built-in kind of object. */
  shapeOf(apiVersion: string, kind: string): Fields | undefined {
    return lookUp(this.objects, apiVersion, kind);
  }

  /** The shape of a program's configuration file. */
  configuration(apiVersion: string, kind: string): Fields | undefined {
    if (!this.previous)
      return lookUp(
        this.remember('configurations', () => linked(this.read<Shapes>('configurations'))),
        apiVersion,
        kind,
      );
    const shape = this.previous.configuration(apiVersion, kind);
    return shape && kind === 'KubeletConfiguration' ? { ...shape, ...this.changes.kubeletFields } : shape;
  }

  private get changes(): Changes {
    return this.remember('changes', () => (this.basis === 'read' ? this.read('changes') : {}));
  }

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller names the file's format
  private read<T>(table: string): T {
    return JSON.parse(readAsset(`${this.folder}/${table}.json`)) as T;
  }

  private remember<T>(table: string, make: () => T): T {
    if (!this.tables.has(table)) this.tables.set(table, make());
    return this.tables.get(table) as T;
  }
}

/** The oldest release that has a table. Nothing older than it is supported. */
const OLDEST = { kubernetes: OLDEST_MINOR, etcd: 5 };
/** A cap far beyond any table, so that an absurd version does not make a long chain of releases. */
const NEWEST = 99;

const releases = new Map<string, Release>();

function releaseOf(product: Product, given: number): Release {
  const minor = Math.min(Math.max(given, OLDEST[product]), NEWEST);
  const id = `${product} ${minor}`;
  const release = releases.get(id) ?? new Release(product, minor, () => releaseOf(product, minor - 1));
  releases.set(id, release);
  return release;
}

export const kubernetesRelease = (minor: number) => releaseOf('kubernetes', minor);
export const etcdRelease = (minor: number) => releaseOf('etcd', minor);

function lookUp({ kinds, definitions }: Shapes, apiVersion: string, kind: string): Fields | undefined {
  const own = <T>(record: Record<string, T> | undefined, key = '') =>
    record && Object.hasOwn(record, key) ? record[key] : undefined;
  return own(definitions, own(own(kinds, apiVersion), kind)) as Fields | undefined;
}

/** Puts each definition in the place of its name. It is done in place, because some definitions contain themselves. */
function linked<T extends Shapes>(shapes: T): T {
  const link = (shape: Shape): Shape => {
    if (typeof shape !== 'string') return isList(shape) ? [link(shape[0])] : Object.assign(shape, fields(shape));
    return shape.startsWith('#') ? (shapes.definitions[shape.slice(1)] ?? 'any') : shape;
  };
  const fields = (shape: Fields) => Object.fromEntries(Object.entries(shape).map(([name, one]) => [name, link(one)]));
  Object.values(shapes.definitions).forEach(link);
  return shapes;
}

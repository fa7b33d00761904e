/** Finding this library's constructs in stacks, whether those are in an assembly or deployed. */
import { OUTLINE_KEY, type OutlineEntry } from '../../plan/outline';
import { RESOURCE_TYPES } from '../../protocol/resources';
import { referredBy, type Resource, textOf } from './expressions';

export interface Stack {
  /** The stack's name. A nested stack has the name of its top-level stack. */
  readonly name: string;
  readonly resources: readonly Resource[];
  readonly isProtected: boolean;
  /** The text of the asset at a URI, or why it cannot be read. */
  asset(uri: string): Promise<string | Error>;
  /** The resources' physical IDs, which only a deployed stack has. */
  readonly physicalIds?: Partial<Record<string, string>>;
}

/** A `ControlPlane` or a `NodeSeed`. */
export interface Site<In extends Stack = Stack> {
  readonly stack: In;
  /** The cluster's name, or a `NodeSeed`'s path. */
  readonly name: string;
  /** The logical ID of its store. */
  readonly store: string;
  /** A control plane's record, or a `NodeSeed`'s revision. */
  readonly bearer: Resource;
  /** The metadata that names its outline. Version 0.1.0 left none. */
  readonly entry?: OutlineEntry;
}

export function sitesIn<In extends Stack>(stacks: readonly In[]): Site<In>[] {
  return stacks.flatMap((stack) =>
    stack.resources.flatMap((bearer) => {
      const { Type, Properties } = bearer;
      const isSeed = Type === RESOURCE_TYPES.revision && Properties.Slot === 'any';
      const [store] = Type === RESOURCE_TYPES.record || isSeed ? referredBy(Properties.Bucket, stack.resources) : [];
      if (!store) return [];
      const entry = entryOf(bearer);
      // A `NodeSeed`'s slot is called `any`, but a worker group may have that name too.
      if (isSeed)
        return recordOf(stack, store) ? [] : { stack, name: entry?.Path ?? store.id, store: store.id, bearer, entry };
      return { stack, name: (Properties.Record as { name: string }).name, store: store.id, bearer, entry };
    }),
  );
}

function recordOf(stack: Stack, { id }: Resource): Resource | undefined {
  return siblings(stack, { Ref: id }, RESOURCE_TYPES.record)[0];
}

export function entryOf(resource?: Resource): OutlineEntry | undefined {
  return resource?.Metadata?.[OUTLINE_KEY] as OutlineEntry | undefined;
}

/** The custom resources of a type that work on one store. */
export function siblings({ resources }: Stack, bucket: unknown, type: string): Resource[] {
  return resources.filter(({ Type, Properties }) => Type === type && textOf(Properties.Bucket) === textOf(bucket));
}

/** The path of a site's construct, and those of its worker groups. */
export function constructsOf({ entry }: Site, stacks: readonly Stack[]): string[] {
  const entries = stacks.flatMap(({ resources }) => resources.flatMap((one) => entryOf(one) ?? []));
  return entries.filter(({ Path, ControlPlane }) => (ControlPlane ?? Path) === entry?.Path).map(({ Path }) => Path);
}

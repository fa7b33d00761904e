/** From stacks to the configuration that they deploy. An assembly and a deployed cluster are read by the same code. */
import { RESOURCE_TYPES, type RollGuardProperties, type Shape } from '../../protocol/resources';
import type { Configuration } from '../preview/model';
import { Failure } from '../failure';
import { outlineAt } from './assets';
import { evidentOptions, protectionOf } from './evident';
import { textOf } from './expressions';
import type { AssembledStack } from './folder';
import { clusterGroups, seededGroup } from './groups';
import { siblings, type Site, type Stack } from './stacks';

/** `stacks` are those that may hold its workers. */
export async function configurationAt(site: Site, stacks: readonly Stack[]): Promise<Configuration> {
  const { stack, store, bearer, entry } = site;
  const found = await outlineAt(stack, entry);
  const outline = found instanceof Error ? undefined : found;
  const isCluster = bearer.Type === RESOURCE_TYPES.record;
  return {
    options: found instanceof Error ? found : { ...found.options, ...protectionOf(site) },
    evidentOptions: evidentOptions(site),
    groups: isCluster ? await clusterGroups(site, stacks, outline) : [await seededGroup(site, outline)],
    guards: isCluster ? guardsOf(site) : undefined,
    stacks: stacks.map(({ name }) => name),
    identity: { stack: stack.name, store },
  };
}

/** Unlike a deployed stack, an assembly has to be whole. */
export async function assembledConfiguration(site: Site<AssembledStack>): Promise<Configuration> {
  const configuration = await configurationAt(site, site.stack.stage);
  const parts = [configuration.options, ...configuration.groups.flatMap(({ plan, options }) => [plan, options])];
  const loss = parts.find((part) => part instanceof Error);
  if (loss) throw new Failure(`${loss.message}. Run cdk synth again.`);
  return configuration;
}

function guardsOf({ stack, bearer }: Site): Configuration['guards'] {
  const guard = (type: string) => siblings(stack, bearer.Properties.Bucket, type)[0]?.Properties ?? {};
  const shape = Object.entries(guard(RESOURCE_TYPES.shapeGuard)).map(([name, value]) => [name, textOf(value)]);
  const { RetiredKeys, WorkerJoins = [] } = guard(RESOURCE_TYPES.rollGuard) as Partial<RollGuardProperties>;
  return {
    shape: Object.fromEntries(shape) as Shape,
    retiredKeys: [RetiredKeys ?? []].flat().map(textOf),
    workerJoins: WorkerJoins,
  };
}

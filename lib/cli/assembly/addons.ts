import { addonOf } from '../../plan/addons/seed';
import type { Addon, NodePlan } from '../../plan/model';
import { parseContent } from '../../protocol/content';
import { RESOURCE_TYPES } from '../../protocol/resources';
import { selectMappings } from '../../spec/data';
import { seedAt, withTokens } from './assets';
import { siblings, type Site } from './stacks';

/** The masters' plan with the add-ons of the control plane's own stack. */
export async function withAddons(plan: NodePlan, { stack, bearer }: Site): Promise<NodePlan | Error> {
  const addons: Addon[] = [];
  for (const { Properties } of siblings(stack, bearer.Properties.Bucket, RESOURCE_TYPES.addon)) {
    const seed = await seedAt(stack, Properties.Seed);
    if (seed instanceof Error) return seed;
    addons.push(addonOf(withTokens(seed, selectMappings(Properties, 'Values')[0] ?? {})));
  }
  // Version 0.1.0 delivered them all as one live file.
  const released = plan.files.find(({ live }) => live === 'addons');
  if (released) addons.push({ name: 'all', objects: selectMappings(parseContent(released.content), '*') });
  return { ...plan, files: plan.files.filter((file) => file !== released), addons };
}

import { Stack } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { seedOf } from '../plan/addons/seed';
import type { Addon } from '../plan/model';
import { HandlerRights } from './handler-rights';
import { addSeedAsset } from './seed-asset';
import type { SeedStore } from './seed-store';
import type { UserTokens } from './user-tokens';
import { KnownValues, type Values } from './values';

export interface AddonResourceProps {
  readonly store: SeedStore;
  readonly addon: Addon;
  readonly tokens: UserTokens;
  readonly values: Values;
}

/** How long the masters keep trying what has to wait, such as a custom resource without its definition. */
const PATIENCE_SECONDS = 300;
/** Extra time for Helm to start, and to roll back. */
const HELM_ALLOWANCE_SECONDS = 90;

/** Adds the resource that has the masters apply an add-on, and remove it. */
export function addAddonResource(scope: Construct, { store, addon, tokens, values }: AddonResourceProps): Construct {
  const [seed, stack, rights] = [seedOf(addon), Stack.of(scope), new HandlerRights(scope, store)];
  const asset = addSeedAsset(scope, seed, tokens, rights);
  // The handler reads the stack's status, to tell a rollback from a removal.
  rights.allowForRollback(['cloudformation:DescribeStacks'], stack.stackId);

  const helmSeconds = (addon.chart?.release.timeoutSeconds ?? 0) + HELM_ALLOWANCE_SECONDS;
  const resource = store.resource(scope, 'Addon', 'addon', {
    Name: addon.name,
    Seed: asset.s3ObjectUrl,
    Values: new KnownValues(scope, values, tokens).usedBy(seed),
    PatienceSeconds: String(Math.max(PATIENCE_SECONDS, helmSeconds)),
    GoesWithCluster: String(stack === Stack.of(store)),
  });
  resource.node.addDependency(rights);
  return resource;
}

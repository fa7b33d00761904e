import { Token } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import type { WorkerSpec } from '../spec/cluster-spec';
import type { SubnetOptions } from '../spec/options';
import type { Cluster } from './machines';
import { subnetOptionsOf } from './network';

/** Where a group of workers launches: in its own subnets, in those of its zones, or in all of the cluster's. */
export function subnetsOf(
  scope: Construct,
  { network, store }: Cluster,
  { subnets, zones }: WorkerSpec,
): SubnetOptions[] {
  const shared = subnetOptionsOf(network.subnets);
  if (subnets) return subnets;
  if (!zones || network.isPendingLookup) return shared;
  if (!shared.some(({ zone }) => Token.isUnresolved(zone))) return shared.filter(({ zone }) => zones.includes(zone));

  // Only the deploy knows the region's first three zones, and a template's conditions cannot ask for them.
  const Subnets = shared.map(({ id, zone }) => ({ Id: id, Zone: zone }));
  const chosen = store.resource(scope, 'Subnets', 'subnets', { Zones: zones, Subnets });
  return zones.map((zone) => ({ id: chosen.getAttString(zone), zone }));
}

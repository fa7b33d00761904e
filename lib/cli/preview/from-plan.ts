import { conceal, concealOptions } from '../../plan/concealment';
import { admittedJoins } from '../../plan/features/worker-join';
import { optionsInForce } from '../../plan/outline';
import { type ClusterPlan, type GroupPlan, groupsOf } from '../../plan/plan-cluster';
import { shapeOf } from '../../plan/shape';
import { stackNameOf } from '../../protocol/conventions';
import { usesKeyEverywhere } from '../../spec/cluster-spec';
import type { Mapping } from '../../spec/data';
import type { WorkerOptions } from '../../spec/options';
import type { Configuration, Machine } from './model';

/** A cluster file's configuration, without a synth. Its machines compare only with those of another such. */
export function configurationOf(plan: ClusterPlan): Configuration {
  const { spec } = plan;
  const { workers, ...options } = optionsInForce(spec);
  const groups = groupsOf(plan).map((group) => {
    const { name, kind, machine } = group;
    const own = kind === 'workers' ? workers.find((one) => one.name === name) : undefined;
    const size = Object.entries(machine).filter(([key]) => key === 'min' || key === 'max');
    return {
      name,
      kind,
      stack: `${stackNameOf(spec.name)}${kind === 'workers' ? '-workers' : ''}`,
      plan: group,
      options: own && (concealOptions(own) as Mapping),
      machines: [machineOf(group)],
      size: Object.fromEntries(size.map(([key, value]) => [key, String(value)])),
    };
  });
  return {
    options: concealOptions({ terminationProtection: true, ...options }) as Mapping,
    groups,
    guards: { shape: shapeOf(spec), retiredKeys: spec.encryption?.retiredKeys ?? [], workerJoins: admittedJoins(spec) },
    stacks: groups.map(({ stack }) => stack),
  };
}

/** The options that reach the launch template, or that CloudFormation's rolling update follows. */
function machineOf({ kind, machine, spec }: GroupPlan): Machine {
  const { instanceType, image, rootVolumeGiB, rootVolumeThroughput, rootVolumeKeyArn } = machine;
  const group: Partial<WorkerOptions> = kind === 'workers' ? machine : {};
  const inZones = spec.network.subnets?.filter(({ zone }) => group.zones?.includes(zone) ?? true);
  const all = {
    instanceType,
    instanceTypes: group.instanceTypes?.join(', ') ?? (group.spot ? instanceType : undefined),
    image,
    rootVolumeGiB,
    rootVolumeThroughput,
    rootVolumeKey: rootVolumeKeyArn ?? (usesKeyEverywhere(spec) ? "the cluster's" : undefined),
    spot: group.spot === true,
    onDemandBase: group.onDemandBase || undefined,
    role: group.roleArn ?? (group.ownRole ? 'its own' : undefined),
    securityGroup: group.securityGroupId,
    tags:
      Object.entries(spec.tags ?? {})
        .map((tag) => tag.join('='))
        .sort()
        .join(', ') || undefined,
    bootTimeout: `${spec.seconds.bootTimeout}s`,
    'proxy.url': spec.proxy?.url,
    subnets:
      kind === 'masters' ? undefined : ((group.subnets ?? inZones)?.map(({ id }) => id) ?? group.zones)?.join(', '),
  };
  const settings = Object.entries(all).filter(([, value]) => value !== undefined);
  return {
    settings: Object.fromEntries(settings.map(([name, value]) => [name, conceal(name, String(value))])),
  };
}

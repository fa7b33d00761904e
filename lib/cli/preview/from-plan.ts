import { conceal, concealOptions } from '../../plan/concealment';
import { admittedJoins } from '../../plan/features/worker-join';
import { optionsInForce } from '../../plan/outline';
import { type ClusterPlan, type GroupPlan, groupsOf } from '../../plan/plan-cluster';
import { shapeOf } from '../../plan/shape';
import { stackNameOf } from '../../protocol/conventions';
import type { Mapping } from '../../spec/data';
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
  const { instanceType, image, rootVolumeGiB } = machine;
  const settings = {
    instanceType,
    image,
    rootVolumeGiB,
    spot: 'spot' in machine && machine.spot === true,
    bootTimeout: `${spec.seconds.bootTimeout}s`,
    ...(spec.proxy && { 'proxy.url': spec.proxy.url }),
    ...(kind !== 'masters' && spec.network.subnets && { subnets: spec.network.subnets.map(({ id }) => id).join(', ') }),
  };
  return {
    settings: Object.fromEntries(Object.entries(settings).map(([name, value]) => [name, conceal(name, String(value))])),
  };
}

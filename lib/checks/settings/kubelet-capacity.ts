/** Checks kubelet's reservations. It exits if it is told to reserve more than the machine has. */
import { type ClusterSpec, instanceTypesOf, type MachineSpec } from '../../spec/cluster-spec';
import { parseQuantity } from '../../spec/values';
import type { NodeView } from '../node-view';
import type { Relation } from './rule';
import type { Settings } from './settings';

export const RESERVATIONS = ['kube-reserved', 'system-reserved'];

export function reserved(settings: Settings, resource: string): number {
  const amounts = RESERVATIONS.map((name) =>
    settings.text(name) === undefined ? NaN : (parseQuantity(settings.pairs(name).get(resource) ?? '0') ?? NaN),
  );
  return amounts.reduce((sum, amount) => sum + amount);
}

/** The hard eviction threshold of memory, which counts as reserved. It is NaN if it is a share of the machine. */
export function evictedMemory(settings: Settings): number {
  const usual = settings.given('eviction-hard') && !settings.isOn('mergeDefaultEvictionSettings') ? '0' : '100Mi';
  return parseQuantity(settings.pairs('eviction-hard', '<').get('memory.available') ?? usual) ?? NaN;
}

export const capacity: Relation = (settings, { node, spec }) => {
  const machine = machineOf(node, spec);
  for (const type of instanceTypesOf(machine)) fitOn(settings, type, machine, spec);
};

function fitOn(settings: Settings, type: string, { rootVolumeGiB }: MachineSpec, spec: ClusterSpec): void {
  const { cpus, gibibytes } = mostCapacity(type);
  const names = RESERVATIONS.toSorted((a, b) => Number(!settings.given(a)?.key) - Number(!settings.given(b)?.key));
  const tooMuch = (what: string) => `and the other reservations keep more than all of the ${what}. Lower them`;
  if (reserved(settings, 'cpu') > cpus && !settings.given('reserved-cpus'))
    settings.conflict(names, tooMuch(`${cpus} CPUs of ${type}`));
  if (reserved(settings, 'memory') + (evictedMemory(settings) || 0) >= gibibytes * 2 ** 30)
    settings.conflict(
      [...names.filter((name) => settings.given(name)), 'eviction-hard'],
      tooMuch(`${gibibytes} GiB of ${type}`),
    );
  // A unit of the user's may put kubelet's folder on another disk.
  if (reserved(settings, 'ephemeral-storage') >= rootVolumeGiB * 2 ** 30 && !spec.units && !settings.given('root-dir'))
    settings.conflict(names, tooMuch(`${rootVolumeGiB} GiB of the root volume`));

  const highest = Math.max(...(settings.text('reserved-cpus')?.match(/\d+/g) ?? []).map(Number));
  if (highest >= cpus)
    settings.conflict('reserved-cpus', `names CPU ${highest}, but those of ${type} are 0 to ${cpus - 1}`);
}

function machineOf({ plan }: NodeView, { masters, apiServers, workers }: ClusterSpec): MachineSpec {
  const group =
    plan.kind === 'workers' ? workers.find(({ name }) => name === plan.name) : plan.kind === 'apiServers' && apiServers;
  return group || masters;
}

const SMALL_SIZES: Partial<Record<string, number>> = { nano: 0.5, micro: 1, small: 2 };

/** The most that a type of that name has. NaN where the name does not tell. */
function mostCapacity(type: string): { cpus: number; gibibytes: number } {
  const [, family = '', size = ''] = /^([a-z]+)\d[^.]*\.(.*)$/.exec(type) ?? [];
  const [isExtraLarge, times] = /^(\d*)xlarge$/.exec(size) ?? [];
  const cpus = isExtraLarge ? 4 * Number(times || 1) : /^(nano|micro|small|medium|large)$/.test(size) ? 2 : NaN;
  // Those with more network, such as c5n, have a little more than their family's 2 GiB for each CPU.
  const perCpu = { t: 4, m: 4, r: 8, c: /^c\d+n/.test(type) ? 3 : 2 }[family] ?? NaN;
  return { cpus, gibibytes: SMALL_SIZES[size] ?? perCpu * (size === 'medium' ? 1 : cpus) };
}

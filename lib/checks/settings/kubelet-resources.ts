/** What kubelet keeps from pods, when it evicts them, and how it pins them to CPUs and memory. */
import type { ClusterSpec } from '../../spec/cluster-spec';
import { parseQuantity } from '../../spec/values';
import type { NodeView } from '../node-view';
import { parseBoolean, parseSeconds } from '../notations';
import { allOf, each, noneTwice, oneOf, type Relation, type Rules, takes, type ValueRule } from './rule';
import { type Settings, splitPair } from './settings';

const RESERVATIONS = ['kube-reserved', 'system-reserved'];
const SIGNALS = [
  ...['memory.available', 'allocatableMemory.available', 'pid.available'],
  ...['nodefs', 'imagefs', 'containerfs'].flatMap((disk) => [`${disk}.available`, `${disk}.inodesFree`]),
];

const CPU_OPTIONS = [
  ...['align-by-socket', 'distribute-cpus-across-cores', 'distribute-cpus-across-numa'],
  ...['full-pcpus-only', 'prefer-align-cpus-by-uncorecache', 'strict-cpu-reservation'],
];

/** A list of `name=value`, in which `sign` may be another than `=`. */
function pairs(example: string, names: string[], isValue: (value: string) => boolean, sign = '='): ValueRule {
  return each(
    allOf(
      takes(`a list such as ${example}`, (item) => item.includes(sign) && isValue(splitPair(item, sign)[1])),
      (item, settings) => oneOf(...names)(splitPair(item, sign)[0], settings),
    ),
  );
}

const isAmount = (text: string) => (parseQuantity(text) ?? -1) >= 0;
const isShare = (text: string) => /^[\d.]+%$/.test(text) && parseFloat(text) <= 100;
const isThreshold = (text: string) => isShare(text) || (parseQuantity(text) ?? 0) > 0;

const reservation = pairs('cpu=500m,memory=1Gi', ['cpu', 'memory', 'ephemeral-storage', 'pid'], isAmount);
const thresholds = pairs('memory.available<500Mi,nodefs.available<10%', SIGNALS, isThreshold, '<');

const gracePeriods: Relation = (settings) => {
  const periods = settings.pairs('eviction-soft-grace-period');
  for (const [signal, threshold] of settings.pairs('eviction-soft', '<')) {
    // kubelet drops these two thresholds, as a way to turn a signal off.
    if (
      SIGNALS.includes(signal) &&
      !periods.has(signal) &&
      !/^(0|100)%$/.test(threshold) &&
      settings.text('eviction-soft-grace-period') !== undefined
    )
      settings.conflict(
        'eviction-soft',
        `has ${signal}, which needs its grace period. Add it to evictionSoftGracePeriod`,
      );
  }
};

const enforcement: Relation = (settings) => {
  const name = 'enforce-node-allocatable';
  const levels = settings.list(name);
  if (levels.includes('none') && levels.length > 1) settings.conflict(name, 'has none among other levels. Keep one');
  if (settings.isOn('cgroups-per-qos') === false && levels.some((level) => level !== 'none'))
    settings.conflict(['cgroups-per-qos', name], `is off, which ${settings.describe(name)} does not allow. Remove it`);

  for (const reserved of RESERVATIONS) {
    const [level, twin] = levels.filter((one) => one.startsWith(reserved));
    const cgroup = `${reserved}-cgroup`;
    if (twin && twin !== level) settings.conflict(name, `has both ${level} and ${twin}. Keep one`);
    if (level && settings.text(cgroup) === '') settings.conflict(name, `has ${level}, which needs --${cgroup}. Add it`);
    if (settings.isSet(cgroup) && settings.given('reserved-cpus')?.value)
      settings.conflict('reserved-cpus', `cannot be used together with ${settings.describe(cgroup)}. Remove one`);
  }
};

function reserved(settings: Settings, resource: string): number {
  const amounts = RESERVATIONS.map((name) =>
    settings.text(name) === undefined ? NaN : (parseQuantity(settings.pairs(name).get(resource) ?? '0') ?? NaN),
  );
  return amounts.reduce((sum, amount) => sum + amount);
}

/** The hard threshold of memory counts as reserved. It is NaN where it is a share of the machine. */
function evictedMemory(settings: Settings): number {
  const usual = settings.given('eviction-hard') && !settings.isOn('mergeDefaultEvictionSettings') ? '0' : '100Mi';
  return parseQuantity(settings.pairs('eviction-hard', '<').get('memory.available') ?? usual) ?? NaN;
}

const pinning: Relation = (settings) => {
  if (
    settings.text('cpu-manager-policy') === 'static' &&
    settings.text('reserved-cpus') === '' &&
    reserved(settings, 'cpu') === 0
  ) {
    const rest = 'is static, which needs whole CPUs reserved for the node. Set reserved-cpus, or cpu in kube-reserved';
    settings.conflict('cpu-manager-policy', rest);
  }
  if (settings.isSet('cpu-manager-policy-options') && settings.text('cpu-manager-policy') === 'none')
    settings.conflict('cpu-manager-policy-options', 'needs the policy static. Set cpu-manager-policy');

  if (settings.text('memory-manager-policy') !== 'Static') return;
  const amounts = [...(settings.text('reserved-memory') ?? 'memory=?').matchAll(/\bmemory=([^,;]*)/g)];
  const pinned = amounts.reduce((sum, [, amount = '']) => sum + (parseQuantity(amount) ?? NaN), 0);
  const wanted = reserved(settings, 'memory') + evictedMemory(settings);
  if (pinned < wanted || pinned > wanted) {
    const rest = `is Static, so reserved-memory must add up to both reservations and the hard threshold, ${wanted / 2 ** 20}Mi`;
    settings.conflict(['memory-manager-policy', 'reserved-memory'], rest);
  }
};

const capacity: Relation = (settings, { node, spec }) => {
  const type = instanceTypeOf(node, spec);
  const { cpus, gibibytes } = mostCapacity(type);
  const names = RESERVATIONS.toSorted((a, b) => Number(!settings.given(a)?.key) - Number(!settings.given(b)?.key));
  const tooMuch = (what: string) =>
    `and the other reservations keep more than all of the ${what} of ${type}. Lower them`;
  if (reserved(settings, 'cpu') > cpus && !settings.given('reserved-cpus'))
    settings.conflict(names, tooMuch(`${cpus} CPUs`));
  if (reserved(settings, 'memory') + (evictedMemory(settings) || 0) >= gibibytes * 2 ** 30)
    settings.conflict([...names.filter((name) => settings.given(name)), 'eviction-hard'], tooMuch(`${gibibytes} GiB`));

  const highest = Math.max(...(settings.text('reserved-cpus')?.match(/\d+/g) ?? []).map(Number));
  if (highest >= cpus)
    settings.conflict('reserved-cpus', `names CPU ${highest}, but those of ${type} are 0 to ${cpus - 1}`);
};

function instanceTypeOf({ plan }: NodeView, { masters, apiServers, workers }: ClusterSpec): string {
  const group =
    plan.kind === 'workers' ? workers.find(({ name }) => name === plan.name) : plan.kind === 'apiServers' && apiServers;
  return (group || masters).instanceType;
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

export const kubeletResources: Rules = {
  values: {
    'cpu-manager-policy': oneOf('none', 'static'),
    'cpu-manager-policy-options': pairs(
      'full-pcpus-only=true',
      CPU_OPTIONS,
      (text) => parseBoolean(text) !== undefined,
    ),
    'enforce-node-allocatable': allOf(
      each(oneOf('pods', 'none', ...RESERVATIONS.flatMap((name) => [name, `${name}-compressible`]))),
      noneTwice,
    ),
    'eviction-hard': thresholds,
    'eviction-minimum-reclaim': pairs('nodefs.available=1Gi', SIGNALS, (text) => isShare(text) || isAmount(text)),
    'eviction-soft': thresholds,
    'eviction-soft-grace-period': pairs('memory.available=90s', SIGNALS, (text) => (parseSeconds(text) ?? -1) >= 0),
    'kube-reserved': reservation,
    'memory-manager-policy': oneOf('None', 'Static'),
    'qos-reserved': pairs('memory=50%', ['memory'], isShare),
    'reserved-cpus': each(takes('CPUs by their numbers, such as 0-1,4', /^\d+(-\d+)?$/)),
    'reserved-memory': takes('a list such as 0:memory=1Gi', /^(\d+:(,?\s*(memory|hugepages-\w+)=[^,;]+)+;?)*$/),
    'system-reserved': reservation,
    'topology-manager-policy': oneOf('none', 'best-effort', 'restricted', 'single-numa-node'),
    'topology-manager-scope': oneOf('container', 'pod'),
  },
  relations: [gracePeriods, enforcement, pinning, capacity],
};

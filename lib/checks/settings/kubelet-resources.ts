/** What kubelet keeps from pods, when it evicts them, and how it pins them to CPUs and memory. */
import { parseAmount, parseBoolean, parseSeconds } from '../notations';
import { capacity, evictedMemory, reserved, RESERVATIONS } from './kubelet-capacity';
import { allOf, each, noneTwice, oneOf, type Relation, type Rules, takes, usedWith, type ValueRule } from './rule';
import { splitPair } from './settings';

const SIGNALS = [
  ...['memory.available', 'allocatableMemory.available', 'pid.available'],
  ...['nodefs', 'imagefs', 'containerfs'].flatMap((disk) => [`${disk}.available`, `${disk}.inodesFree`]),
];

const CPU_OPTIONS = [
  ...['align-by-socket', 'distribute-cpus-across-cores', 'distribute-cpus-across-numa'],
  ...['full-pcpus-only', 'prefer-align-cpus-by-uncorecache', 'strict-cpu-reservation'],
];
const TOPOLOGY_OPTIONS = ['max-allowable-numa-nodes', 'prefer-closest-numa-nodes'];
const TOPOLOGY_EXAMPLE = 'prefer-closest-numa-nodes=true';

/** A list of `name=value`, in which `sign` may be another than `=`. */
function pairs(example: string, names: string[], isValue: (value: string) => boolean, sign = '='): ValueRule {
  return each(
    allOf(
      takes(`a list such as ${example}`, (item) => item.includes(sign) && isValue(splitPair(item, sign)[1])),
      (item, settings) => oneOf(...names)(splitPair(item, sign)[0], settings),
    ),
  );
}

const isAmount = (text: string) => (parseAmount(text) ?? -1) >= 0;
const isShare = (text: string) => /^[\d.]+%$/.test(text) && parseFloat(text) <= 100;
const isThreshold = (text: string) => isShare(text) || (parseAmount(text) ?? 0) > 0;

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

  for (const kind of RESERVATIONS) {
    const [level, twin] = levels.filter((one) => one.startsWith(kind));
    const cgroup = `${kind}-cgroup`;
    if (twin && twin !== level) settings.conflict(name, `has both ${level} and ${twin}. Keep one`);
    if (level && settings.text(cgroup) === '') settings.conflict(name, `has ${level}, which needs --${cgroup}. Add it`);
    if (settings.isSet(cgroup) && settings.given('reserved-cpus')?.value)
      settings.conflict('reserved-cpus', `cannot be used together with ${settings.describe(cgroup)}. Remove one`);
  }
};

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
  const pinned = amounts.reduce((sum, [, amount = '']) => sum + (parseAmount(amount) ?? NaN), 0);
  const wanted = reserved(settings, 'memory') + evictedMemory(settings);
  if (pinned < wanted || pinned > wanted) {
    const rest = `is Static, so reserved-memory must add up to both reservations and the hard threshold, ${wanted / 2 ** 20}Mi`;
    settings.conflict(['memory-manager-policy', 'reserved-memory'], rest);
  }
};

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
    'topology-manager-policy-options': allOf(
      // The list is parsed even where no policy reads it.
      each(takes(`a list such as ${TOPOLOGY_EXAMPLE}`, /=/)),
      usedWith('topology-manager-policy', pairs(TOPOLOGY_EXAMPLE, TOPOLOGY_OPTIONS, Boolean)),
    ),
    'topology-manager-scope': oneOf('container', 'pod'),
  },
  relations: [gracePeriods, enforcement, pinning, capacity],
};

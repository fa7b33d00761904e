/** The arguments of the scheduler's plugins. */
import { isMapping, type Mapping, selectMappings, selectWithKeys } from '../../spec/data';
import type { Key } from '../../spec/findings';
import { textAt } from '../pod-view';
import type { Judge } from './judge';

const PERCENT: [number, number] = [0, 100];
const SHAPE = 'scoringStrategy.requestedToCapacityRatio.shape.*';

/** For each plugin, the least and the most of the numbers at a path. A weight of 0 is read as 1. */
const RANGES: Partial<Record<string, Record<string, [number, number]>>> = {
  DefaultPreemption: { minCandidateNodesPercentage: PERCENT, minCandidateNodesAbsolute: [0, Infinity] },
  InterPodAffinity: { hardPodAffinityWeight: PERCENT },
  NodeResourcesBalancedAllocation: { 'resources.*.weight': [0, 1] },
  NodeResourcesFit: {
    'scoringStrategy.resources.*.weight': PERCENT,
    [`${SHAPE}.utilization`]: PERCENT,
    [`${SHAPE}.score`]: [0, 10],
  },
  PodTopologySpread: { 'defaultConstraints.*.maxSkew': [1, Infinity] },
  VolumeBinding: { bindTimeoutSeconds: [0, Infinity] },
};

export function judgePluginArguments(entry: Mapping, base: Key, judge: Judge): void {
  const [name, { args }, at] = [textAt(entry, 'name'), entry, [...base, 'args']];
  const shape = judge.release.configuration('kubescheduler.config.k8s.io/v1', `${name}Args`);
  if (!shape) return;
  judge.shape(args, shape, at);
  if (!isMapping(args)) return;

  for (const [path, [least, most]] of Object.entries(RANGES[name] ?? {})) {
    for (const [, where] of selectWithKeys(args, path).filter(([one]) => Number(one) < least || Number(one) > most))
      judge.invalid(`takes ${least} ${most === Infinity ? 'or more' : `to ${most}`}`, [...at, ...where]);
  }
  judge.each(args, 'scoringStrategy', (strategy, where) => judgeStrategy(strategy, where, judge), at);
  if (name === 'PodTopologySpread') judgeSpread(args, at, judge);
}

function judgeStrategy(strategy: Mapping, at: Key, judge: Judge): void {
  judge.require(strategy, at, 'type');
  judge.choose(strategy, at, 'type', ['LeastAllocated', 'MostAllocated', 'RequestedToCapacityRatio']);
  if (strategy.type === 'RequestedToCapacityRatio') judge.require(strategy, at, 'requestedToCapacityRatio');
  judge.each(strategy, 'requestedToCapacityRatio', (ratio, where) => judge.require(ratio, where, 'shape'), at);
}

function judgeSpread(args: Mapping, at: Key, judge: Judge): void {
  judge.choose(args, at, 'defaultingType', ['System', 'List']);
  const visit = (constraint: Mapping, where: Key) => {
    if ((textAt(args, 'defaultingType') || 'System') === 'System') judge.invalid('needs defaultingType: List', at);
    judge.require(constraint, where, 'maxSkew', 'topologyKey', 'whenUnsatisfiable');
    judge.choose(constraint, where, 'whenUnsatisfiable', ['DoNotSchedule', 'ScheduleAnyway']);
    if (constraint.labelSelector != null) judge.invalid('takes no labelSelector, since each pod gives its own', where);
  };
  judge.each(args, 'defaultConstraints.*', visit, at);
  const ids = selectMappings(args, 'defaultConstraints.*').map((one) =>
    JSON.stringify([one.topologyKey, one.whenUnsatisfiable]),
  );
  judge.unique(ids, '*', [...at, 'defaultConstraints']);
}

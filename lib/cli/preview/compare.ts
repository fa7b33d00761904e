import type { ValueName } from '../../protocol/conventions';
import { type Mapping, select } from '../../spec/data';
import { mappingChanges, objectChanges } from './contents';
import { compareGroups } from './groups';
import { judge } from './judge';
import type { Change, Configuration, GroupChanges, NodeGroup, Preview, Topic } from './model';
import { treeDifferences } from './options';
import { topicOfOption } from './topics';

const TOPICS: Topic[] = ['access', 'retention', 'other'];

/** What a deploy of `after` does to a cluster that has `before`. */
export function compare(before: Configuration, after: Configuration): Preview {
  const [old, next] = [before.identity, after.identity];
  const isSameStack = old?.stack === next?.stack;
  const isRebuilt = isSameStack && old?.store !== next?.store;
  const circumstances = { isSameApp: isSameStack, changedValues: changedValues(before, after) };
  const pairs = pairsOf(before, after);
  const nodes = pairs.map(({ name, kind, from, to }): GroupChanges => {
    if (!from || !to) return { name, kind, verdict: to ? 'created' : 'removed', changes: [] };
    const found = compareGroups(from, to, circumstances);
    if (to.staysAsLaunched && found.verdict === 'replaced') return { ...found, verdict: 'nothing' };
    return isRebuilt ? { ...found, verdict: 'replaced' } : found;
  });

  const changes = [...optionChanges(before, after, pairs), ...contentChanges(pairs[0]), ...outstanding(nodes)];
  const { refused, irreversible, cautions } = judge(before, after, nodes[0]?.changes ?? []);
  const rebuilt = `The construct has another ID, so CloudFormation would make a new and empty store, and let go of ${old?.store}.`;
  const apart = `The two are in different stacks, ${old?.stack} and ${next?.stack}. They are compared as if they were one.`;
  return {
    changes: TOPICS.flatMap((topic) => changes.filter((one) => one.topic === topic)),
    nodes,
    unknown: unknownsOf(before),
    cautions: [
      ...(isSameStack ? [] : [apart]),
      ...pairs.flatMap((pair, index) => cautionsOn(pair, after, nodes[index])),
      ...cautions,
    ],
    irreversible: [...(isRebuilt ? [rebuilt] : []), ...irreversible],
    refused,
  };
}

interface Pair {
  readonly name: string;
  readonly kind: string;
  readonly from?: NodeGroup;
  readonly to?: NodeGroup;
}

/** The masters come first. */
function pairsOf(before: Configuration, after: Configuration): Pair[] {
  const groups = new Map([...before.groups, ...after.groups].map(({ name, kind }) => [name, kind]));
  const named = ({ groups }: Configuration, name: string) => groups.find((one) => one.name === name);
  return [...groups].map(([name, kind]) => ({ name, kind, from: named(before, name), to: named(after, name) }));
}

/** A public endpoint brings a second target group, which the agent has to join and leave. */
function changedValues(...sides: Configuration[]): ValueName[] {
  const [old, next] = sides.map(
    ({ evidentOptions, options }) => select(evidentOptions ?? options, 'endpoint.public')[0],
  );
  return old === next ? [] : ['target-groups'];
}

function optionChanges(before: Configuration, after: Configuration, pairs: Pair[]): Change[] {
  const isKnown = !(before.options instanceof Error || after.options instanceof Error);
  const workers = pairs.filter(({ from, to }) => !(from?.options instanceof Error || to?.options instanceof Error));
  const treeOf = ({ options, evidentOptions }: Configuration, side: 'from' | 'to') => ({
    ...(isKnown ? (options as Mapping) : evidentOptions),
    workers: workers.flatMap((pair) => pair[side]?.options ?? []),
  });
  const found = treeDifferences(treeOf(before, 'from'), treeOf(after, 'to'));
  return found.map((one) => ({ topic: topicOfOption(one.name), type: 'option', ...one }));
}

function contentChanges(masters?: Pair): Change[] {
  const [old, next] = [masters?.from?.plan, masters?.to?.plan];
  if (!old || !next || old instanceof Error || next instanceof Error) return [];
  return [...mappingChanges(old, next), ...objectChanges(old, next)];
}

/** The changes of access and retention among the groups' files and flags, each once. */
function outstanding(groups: GroupChanges[]): Change[] {
  const found = new Map<string, Change>();
  for (const { name, changes } of groups) {
    for (const change of changes.filter(({ topic }) => topic !== 'other')) {
      const id = JSON.stringify(change);
      found.set(id, { ...change, nodes: [...(found.get(id)?.nodes ?? []), name] });
    }
  }
  return [...found.values()];
}

function cautionsOn({ name, from, to }: Pair, after: Configuration, found?: GroupChanges): string[] {
  if (from?.kind === 'workers' && !to && !after.stacks.includes(from.stack))
    return [`A deploy leaves out ${from.stack}, so ${name} runs until you destroy that stack. Do that first.`];
  if (to?.staysAsLaunched && found?.changes.length)
    return [
      'No update policy in this stack follows the launch template, so only instances that launch later get the change.',
    ];
  return [];
}

function unknownsOf({ options, groups, guards }: Configuration): string[] {
  const ofCluster = 'the versions, ranges, endpoint, admin principals, backups, retired keys and ';
  const evident = `Of the options, only ${guards ? ofCluster : ''}the protection from deletion can be compared`;
  return [
    ...(options instanceof Error
      ? [`${evident}, because ${options.message}. Any other shows only if it changes the nodes.`]
      : []),
    ...groups.flatMap(({ name, kind, plan, options: own }) => {
      const parts = kind === 'masters' ? 'files, flags, IAM mappings and add-ons' : 'files and flags';
      return [
        ...(own instanceof Error && !(options instanceof Error)
          ? [`The options of ${name} are not compared, because ${own.message}.`]
          : []),
        ...(plan instanceof Error
          ? [`The ${parts} of ${name} are not compared or judged, because ${plan.message}.`]
          : []),
      ];
    }),
  ];
}

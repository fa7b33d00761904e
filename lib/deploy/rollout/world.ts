/** Looks at the masters and acts on them, through AWS and the store. */
import { FOLLOWER_REPORT, type Rollout, type Slot, unremoved } from '../../protocol/rollout';
import { orderBackup } from '../../store/backups';
import { latestBoots } from '../../store/boots';
import { keys } from '../../store/keys';
import type { BackupOrder } from '../../store/records';
import { ANSWER, readReport } from '../../store/reports';
import { getJson, type Store } from '../../store/store';
import type { Services } from '../services';
import type { Action } from './actions';
import type { MasterView, View } from './situation';

export type World = Pick<Services, 'store' | 'fleet'>;

export async function observe(rollout: Rollout, { store, fleet }: World): Promise<Omit<View, 'now'>> {
  const { slots, settings, step, phase } = rollout;
  const [groups, targets, backup] = await Promise.all([
    fleet.groups(slots.map(({ group }) => group)),
    Promise.all(settings.targetGroups.map((arn) => fleet.targets(arn))),
    phase === 'checking' || phase === 'trying' ? latestBackup(store) : undefined,
  ]);

  const reportOf = ({ name }: Slot) => readReport(store, keys.followerReport(name), FOLLOWER_REPORT);
  const groupsWith = ({ address }: Slot) => settings.targetGroups.filter((_, index) => targets[index]?.has(address));
  const viewOf = async (slot: Slot): Promise<MasterView> => {
    const { name, group, address } = slot;
    const found = groups.get(group);
    if (!found) throw new Error(`The group of ${name} does not exist`);
    const { instance, machine } = found;
    const report = await reportOf(slot);
    const isSuccessor = instance && step?.slot === name && step.action === 'replace' && step.instance !== instance.id;
    return {
      instance,
      groupMachine: machine,
      registeredIn: groupsWith(slot),
      passesChecks: targets[0]?.get(address) === true,
      report: report?.instance === instance?.id ? report : undefined,
      boot: isSuccessor ? await bootOf(store, instance.id) : undefined,
    };
  };
  const masters = await Promise.all(slots.map(async (slot) => [slot.name, await viewOf(slot)] as const));
  const departures = await Promise.all(
    unremoved(rollout).map(
      async (one) => [one.name, { registeredIn: groupsWith(one), report: await reportOf(one) }] as const,
    ),
  );
  return { masters: Object.fromEntries(masters), departures: Object.fromEntries(departures), backup };
}

async function latestBackup(store: Store): Promise<View['backup']> {
  const order = await getJson<BackupOrder | null>(store, keys.backupOrder);
  return order
    ? { order: order.id, answer: await readReport(store, keys.answer(order.id, 'leader'), ANSWER) }
    : undefined;
}

async function bootOf(store: Store, instance: string): Promise<MasterView['boot']> {
  const [boot] = await latestBoots(store, 1, instance, 'masters');
  const failure = boot?.outcome === 'failed' ? `step ${boot.failure?.step}: ${boot.failure?.reason}` : undefined;
  return boot && { isReady: boot.outcome === 'ready', failure };
}

export function perform(action: Action, { store, fleet }: World): Promise<void> {
  switch (action.type) {
    case 'back-up':
      return orderBackup(store, 'roll');
    case 'arm':
      return fleet.arm(action.group, action.machine);
    case 'register':
    case 'deregister':
      return fleet[action.type](action.targetGroup, action.address);
    case 'terminate':
      return fleet.terminate(action.instance);
  }
}

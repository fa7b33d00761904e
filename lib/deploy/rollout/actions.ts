/** What AWS has to be asked for, to match a rollout's record. Asking twice does no harm. */
import { isOver, type Rollout, type Slot } from '../../protocol/rollout';
import { Situation, type View } from './situation';

export type Action =
  | { readonly type: 'back-up' }
  | { readonly type: 'arm'; readonly group: string; readonly machine: string }
  | { readonly type: 'register' | 'deregister'; readonly targetGroup: string; readonly address: string }
  | { readonly type: 'terminate'; readonly instance: string };

export function actionsFor(rollout: Rollout, view: View): Action[] {
  if (isOver(rollout)) return [];
  const situation = new Situation(rollout, view);
  const needsBackup = rollout.phase === 'trying' && view.backup?.order === rollout.earlierBackup;
  return [
    ...(needsBackup ? [{ type: 'back-up' } as const] : []),
    ...rollout.slots.flatMap((slot) => actionsOn(slot, situation)),
    ...situation.departing.filter(({ state }) => state === 'draining').flatMap((one) => deregistrations(one, view)),
  ];
}

function deregistrations({ name, address }: Slot, view: View): Action[] {
  return (view.departures?.[name]?.registeredIn ?? []).map((targetGroup) => ({
    type: 'deregister',
    targetGroup,
    address,
  }));
}

function actionsOn(slot: Slot, situation: Situation): Action[] {
  const { step, settings } = situation.rollout;
  const { instance, groupMachine, registeredIn } = situation.master(slot);
  const { group, machine, address } = slot;
  // The group is updated first, so that no master is terminated for a machine which cannot be launched.
  if (groupMachine !== machine) return [{ type: 'arm', group, machine }];
  if (!instance) return [];

  const action = step?.instance === instance.id ? step.action : undefined;
  if (action === 'replace') {
    // The call that decided on this step may have died long ago, so the other masters' health is checked once more.
    const needed = situation.rollout.slots.filter(({ name }) => step?.needs.includes(name));
    const isSafe = !situation.awaitsReports && needed.every((other) => situation.isHealthy(other));
    return isSafe ? [{ type: 'terminate', instance: instance.id }] : [];
  }
  if (action === 'leave') return registeredIn.map((targetGroup) => ({ type: 'deregister', targetGroup, address }));
  // A master that cannot hand its traffic over leaves the load balancers to switch, and comes back by itself.
  if (action === 'switch') return [];
  const missing = settings.targetGroups.filter((one) => !registeredIn.includes(one));
  return missing.map((targetGroup) => ({ type: 'register', targetGroup, address }));
}

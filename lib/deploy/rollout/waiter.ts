/** CloudFormation's side of a rollout: its request is kept in the store, so that any later call can answer it. */
import type { RolloutProperties } from '../../protocol/resources';
import { isOver, type Rollout, unremoved } from '../../protocol/rollout';
import { keys } from '../../store/keys';
import type { ClusterRecord } from '../../store/records';
import { getJson, putJson, type Store } from '../../store/store';
import { type Request, respond } from '../custom-resource';
import { begin, everyMasterOf, findMaster, type Wish } from './begin';
import { save } from './record';
import type { World } from './world';

/**
 * How long a request is kept waiting. CloudFormation waits an hour, and the rest is left for a call that dies just
 * then, and for the call after it.
 */
const PATIENCE_MS = 55 * 60_000;
const REMEMBERED_REQUESTS = 50;
const ATTEMPTS = 10;
export const PHYSICAL_ID = 'rollout';

export interface Waiter {
  /** Absent once it is answered. */
  readonly request?: Request;
  readonly isRollback: boolean;
  readonly deadline: number;
  /**
   * The IDs of the requests so far. Lambda may deliver a request twice, and an old one must not begin its rollout
   * again.
   */
  readonly taken: readonly string[];
}

/** Begins the rollout that a request asks for, and leaves the request to be answered. */
export async function takeRequest(request: Request, world: World): Promise<void> {
  const { store } = world;
  const { taken = [] } = (await getJson<Waiter>(store, keys.rolloutRequest)) ?? {};
  if (taken.includes(request.RequestId)) return;

  const wish = await wishOf(request, world);
  for (let attempt = 1; ; attempt++) {
    const previous = await getJson<Rollout>(store, keys.rollout);
    const next = begin(previous, wish, Date.now());
    if (next === previous || (await save(store, previous, next))) break;
    if (attempt === ATTEMPTS) throw new Error(`Something else keeps writing ${keys.rollout}. Deploy again.`);
  }
  await putJson(store, keys.rolloutRequest, {
    request: { ...request, OldResourceProperties: undefined },
    isRollback: wish.isRollback,
    deadline: Date.now() + PATIENCE_MS,
    taken: [request.RequestId, ...taken].slice(0, REMEMBERED_REQUESTS),
  } satisfies Waiter);
}

async function wishOf(request: Request, { store, fleet }: World): Promise<Wish> {
  const properties = propertiesOf(request);
  // The groups come after the rollout, so their names cannot be among its properties. A new cluster has none yet.
  const { masters = [] } = (await getJson<ClusterRecord>(store, keys.cluster)) ?? {};
  // When a shrinking is rolled back, the cluster's record may lack the masters that it has removed.
  const previous = await getJson<Rollout>(store, keys.rollout);
  const known = [
    ...masters.map(({ slot, ...master }) => ({ ...master, name: slot })),
    ...(previous ? everyMasterOf(previous) : []),
  ].filter(({ group }) => group);
  const groups = await fleet.groups([...new Set(known.map(({ group }) => group))]);
  return {
    isRollback: (await fleet.stackStatus(request.StackId)).includes('ROLLBACK'),
    isContinuation: properties.Part !== '0',
    settings: {
      architecture: properties.Architecture,
      targetGroups: properties.TargetGroupArns,
      drainSeconds: Number(properties.DrainSeconds),
      bootSeconds: Number(properties.BootSeconds),
      allowDegraded: properties.AllowDegraded === 'true',
    },
    groups: known,
    slots: properties.Slots.map(({ Name: name, Address: address, Revision: revision, Machine: machine }) => {
      // A new master has no group yet, since CloudFormation creates the groups after the rollout.
      const group = findMaster(known, { name, address })?.group ?? '';
      return { name, address, group, to: { revision, machine }, groupMachine: groups.get(group)?.machine };
    }),
  };
}

/** Answers the waiting request, if the rollout has an outcome or the request's time is up. */
export async function answerIfDue(waiter: Waiter, rollout: Rollout, store: Store, trouble?: string): Promise<void> {
  const { request, isRollback, deadline } = waiter;
  if (!request) return;
  const hasEnded = isOver(rollout) || rollout.isStalled === true;
  if (!hasEnded && Date.now() < deadline) return;

  const { Part, Slots } = propertiesOf(request);
  const isHandedOn = !hasEnded && Number(Part) < Slots.length - 1;
  // A rollback is answered with success even if its rollout has not finished, since a failed rollback would lock the
  // stack against the deploy that repairs it. The exception is a master that is still to be removed: CloudFormation
  // would then delete it, which costs quorum if it still has a vote.
  const isSuccess = rollout.phase === 'finished' || (isRollback && unremoved(rollout).length === 0) || isHandedOn;
  const failure = isSuccess ? undefined : reasonOf(rollout, trouble);
  await respond(request, { PhysicalResourceId: PHYSICAL_ID }, failure);

  await store.update(keys.rolloutRequest, (bytes) => {
    const current = JSON.parse(bytes.toString()) as Waiter;
    const answered = Buffer.from(JSON.stringify({ ...current, request: undefined }));
    return Promise.resolve(current.request?.RequestId === request.RequestId ? answered : undefined);
  });
}

function reasonOf(rollout: Rollout, trouble?: string): string {
  const cause = rollout.failure ?? `The rollout has run out of time${trouble ? `: ${trouble}` : ''}.`;
  return isOver(rollout) ? cause : `Not yet undone; kubeseed status tells more. ${cause}`;
}

function propertiesOf(request: Request): RolloutProperties {
  return request.ResourceProperties as unknown as RolloutProperties;
}

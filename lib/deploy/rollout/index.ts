/** The function that drives the masters' rollout. Any call may die, and any two may run at once. */
import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from '../../aws/errors';
import { progressOf } from '../../protocol/progress';
import { isOver, type Rollout } from '../../protocol/rollout';
import { keys } from '../../store/keys';
import { getJson, type Store } from '../../store/store';
import { type Context, type Request, respond } from '../custom-resource';
import { actionsFor } from './actions';
import { decide } from './decide';
import { save } from './record';
import { answerIfDue, PHYSICAL_ID, takeRequest, type Waiter } from './waiter';
import { observe, perform, type World } from './world';

const PAUSE_MS = 700;
/** A stalled rollout may wait for days. */
const STALLED_PAUSE_MS = 10_000;
const HEARTBEAT_MS = 10_000;
/** A call hands over to the schedule when it has only this much time left. */
const MARGIN_MS = 30_000;

export async function serveRequest(request: Request, world: World, context: Context): Promise<void> {
  const outcome = { PhysicalResourceId: PHYSICAL_ID };
  if (request.RequestType === 'Delete') return respond(request, outcome);
  try {
    await takeRequest(request, world);
  } catch (error) {
    return respond(request, outcome, describe(error));
  }
  await drive(world, context);
}

/** The schedule calls this each minute. It takes over a rollout whose driver has died or run out of time. */
export async function resume(world: World, context: Context): Promise<void> {
  const heartbeat = Number(await world.store.get(keys.rolloutHeartbeat));
  if (!(Date.now() - heartbeat < 2 * HEARTBEAT_MS)) await drive(world, context);
}

async function drive(world: World, context: Context): Promise<void> {
  const { store } = world;
  const beat = heartbeatIn(store);
  let trouble: string | undefined;
  const remember = (error: unknown) => {
    if (describe(error) !== trouble) console.warn(describe(error));
    trouble = describe(error);
  };

  while (context.getRemainingTimeInMillis() > MARGIN_MS) {
    // The request is read before the rollout, since it is stored after its rollout. It must not get an earlier
    // rollout's outcome.
    const waiter = await getJson<Waiter>(store, keys.rolloutRequest);
    const rollout = await getJson<Rollout>(store, keys.rollout);
    if (!waiter || !rollout) return;
    await answerIfDue(waiter, rollout, store, trouble);
    if (isOver(rollout)) return;

    await beat();
    const hasMoved = await takeTurn(rollout, world, trouble, remember).catch(remember);
    if (hasMoved) trouble = undefined;
    else await sleep(rollout.isStalled ? STALLED_PAUSE_MS : PAUSE_MS);
  }
}

/** A decision is written before anything is done about it, so that the next call finds it. */
async function takeTurn(
  rollout: Rollout,
  world: World,
  trouble: string | undefined,
  remember: (error: unknown) => void,
) {
  const view = { ...(await observe(rollout, world)), now: Date.now(), trouble };
  const next = decide(rollout, view);
  if (next && (await save(world.store, rollout, next))) console.log(progressOf(next).join(' '));
  if (!next) for (const action of actionsFor(rollout, view)) await perform(action, world).catch(remember);
  return next !== undefined;
}

/** The heartbeat only keeps the schedule from piling calls up. Nothing depends on there being a single driver. */
function heartbeatIn(store: Store): () => Promise<void> {
  let last = 0;
  return async () => {
    if (Date.now() - last < HEARTBEAT_MS) return;
    last = Date.now();
    await store.put(keys.rolloutHeartbeat, Buffer.from(String(last)));
  };
}

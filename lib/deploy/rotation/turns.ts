/** Whose turn it is in a round, as a pure function of the round and of what is seen of the nodes. */
import type { Round, Server } from '../../protocol/keyring';
import type { TurnReport } from '../../protocol/rotation-reports';

export interface Sight {
  /** The instances that run an API server, the masters first. */
  readonly servers: readonly Server[];
  /** The masters' slots that have no instance, or only one that is being terminated. */
  readonly emptySlots: readonly string[];
  /** The latest report of the node whose turn it is. */
  readonly report?: TurnReport;
}

export type Move =
  | { readonly type: 'go-on'; readonly round: Round }
  | { readonly type: 'fail'; readonly round: Round; readonly reason: string }
  /** `isWorking` tells a node that takes long from one that has not begun. */
  | { readonly type: 'wait'; readonly reason: string; readonly isWorking?: boolean }
  | { readonly type: 'end' };

/** `id` is for a turn that begins now. */
export function nextMove({ turn, ...round }: Round, { servers, emptySlots, report }: Sight, id: number): Move {
  if (!turn) {
    // A master that is being terminated still serves while it drains, so the nodes' own check would miss it.
    if (emptySlots.length > 0) return { type: 'wait', reason: `${emptySlots.join()} has no instance` };
    // An instance that was launched during the round may have read the live sets just before it, so it has a turn too.
    const next = servers.find(({ instance }) => !round.done.some((one) => one.instance === instance));
    return next ? { type: 'go-on', round: { ...round, turn: { ...next, id } } } : { type: 'end' };
  }

  const { id: turnId, ...server } = turn;
  if (!servers.some(({ instance }) => instance === server.instance)) return { type: 'go-on', round };
  const { state, detail } = report?.turn === turnId ? report : { state: 'waiting', detail: 'it has not answered' };
  if (state === 'done') return { type: 'go-on', round: { ...round, done: [...round.done, server] } };
  const reason = `${server.slot} (${server.instance}): ${detail}`;
  return state === 'failed'
    ? { type: 'fail', round, reason }
    : { type: 'wait', reason, isWorking: state === 'working' };
}

/** What the nodes tell the deploy and the CLI about a rotation. */
import * as v from 'valibot';
import { KEY_NAMES } from './keyring';

/** What a node says of its turn. */
export const TURN_REPORT = v.object({
  turn: v.number(),
  state: v.picklist(['waiting', 'working', 'done', 'failed']),
  detail: v.string(),
});

/** What still needs an old generation, as the master that leads etcd finds it. */
export const DEPENDENTS_REPORT = v.object({
  time: v.pipe(v.string(), v.isoTimestamp()),
  /** The keyring's `serial` that it had read before it looked. That dates a report without a clock. */
  seen: v.number(),
  dependents: v.array(
    v.object({
      key: v.picklist(KEY_NAMES),
      /** Only a dependent of the kind `Node` keeps the old generation from being dropped. */
      kind: v.picklist(['Node', 'Secret']),
      name: v.string(),
      reason: v.string(),
    }),
  ),
});

export type TurnReport = v.InferOutput<typeof TURN_REPORT>;
export type DependentsReport = v.InferOutput<typeof DEPENDENTS_REPORT>;
export type Dependent = DependentsReport['dependents'][number];

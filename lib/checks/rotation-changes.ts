/** Which changes of `rotation` a deploy can carry out, and take back as far as it has to. */
import {
  DROPPED_ON_REQUEST,
  FIRST_GENERATION,
  type RotatedName,
  type RotationWish,
  type Wanted,
} from '../protocol/generations';
import type { Shape } from '../protocol/resources';

export interface KeyChange {
  readonly name: RotatedName;
  readonly from: Wanted;
  readonly to: Wanted;
}

export function keyChanges(before: Shape, after: Shape): KeyChange[] {
  const [old, next = {}] = [before, after].map(({ Rotation }) =>
    Rotation ? (JSON.parse(Rotation) as RotationWish) : undefined,
  );
  return (Object.entries(next) as [RotatedName, Wanted][]).flatMap(([name, to]) => {
    const from = old ? old[name] : FIRST_GENERATION;
    const dropChanges = DROPPED_ON_REQUEST.includes(name) && to.generation > 1 && from?.dropOld !== to.dropOld;
    return from && (from.generation !== to.generation || dropChanges) ? { name, from, to } : [];
  });
}

export function keyRefusal({ name, from, to }: KeyChange): string | undefined {
  const option = `rotation.${name}`;
  if (to.generation < from.generation)
    return `${option}.generation cannot go back from ${from.generation} to ${to.generation}. Keep it at ${from.generation}.`;
  if (to.generation > from.generation + 1)
    return `${option}.generation goes up by one in a deploy. Set it to ${from.generation + 1}.`;
  if (!DROPPED_ON_REQUEST.includes(name)) return undefined;
  if (to.generation === from.generation)
    return to.dropOld ? undefined : `${option} has dropped its old generation. Keep dropOld until the next rotation.`;
  if (from.generation > 1 && !from.dropOld)
    return `${option} still trusts generation ${from.generation - 1}. Deploy generation ${from.generation} with dropOld first.`;
  return to.dropOld
    ? `${option} cannot drop the generation that is in use. Deploy the new one without dropOld first.`
    : undefined;
}

/** What a change of a key does to the cluster, if it is not refused. */
export function keyEffect({ name, from, to }: KeyChange): string {
  if (to.generation === from.generation)
    return `rotation.${name}: whatever still holds generation ${to.generation - 1} will be refused.`;
  const isToken = name === 'bootstrapToken' || name === 'staticTokens';
  const restarts = isToken ? '' : ' The nodes with an API server restart what reads it, in place and one at a time.';
  return `rotation.${name} goes to generation ${to.generation}, and cannot go back.${restarts}`;
}

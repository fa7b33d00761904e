/** Decides what to do about etcd's space. These are pure functions of what the members say of themselves. */
import type { Space } from '../etcd';

export interface Survey {
  /** The members that answer, with this master's own among them. */
  readonly members: readonly Space[];
  readonly memberCount: number;
  /** The `NOSPACE` alarm is on, so etcd refuses writes. */
  readonly isFull: boolean;
}

/** Below this share of its quota, a database has room: writes will not bring the alarm back at once. */
const ROOM = 0.95;
/**
 * From this share of its quota, a database is defragmented even in a cluster of one, whose API then pauses. The
 * CloudWatch alarm's threshold is higher.
 */
const TIGHT = 0.75;
/** OpenShift's thresholds for a routine defragmentation. */
const WASTED_SHARE = 0.45;
const LEAST_BYTES = 100 * 2 ** 20;

const isTight = ({ size, quota }: Space) => size >= quota * TIGHT;
const isWhole = ({ members, memberCount }: Survey) => members.length === memberCount;

export function hasRoom({ members }: Survey): boolean {
  return members.every(({ size, quota }) => size < quota * ROOM);
}

/** The first member that is worth the pause of a defragmentation, as its place in the survey, or -1. */
export function nextToDefragment(survey: Survey): number {
  const { members, memberCount, isFull } = survey;
  // Writes fail already, so a pause costs little, and a member that is down must not delay the defragmentation.
  if (isFull) return members.findIndex(({ size, inUse, quota }) => size >= quota * ROOM && inUse < quota * ROOM);
  if (!isWhole(survey)) return -1;

  return members.findIndex((space) => {
    const wasted = space.size - space.inUse;
    if (isTight(space) && wasted >= space.quota / 10) return true;
    return memberCount > 1 && space.size >= LEAST_BYTES && wasted >= space.size * WASTED_SHARE;
  });
}

/**
 * Whether the member at `place` is to restart now for a larger quota, which etcd reads only as it starts. Members
 * take turns in the survey's order, and only once one of them needs the room.
 */
export function isDueForQuota(survey: Survey, place: number, quota: number): boolean {
  const { members } = survey;
  return isWhole(survey) && members.some(isTight) && members.slice(0, place).every((one) => one.quota >= quota);
}

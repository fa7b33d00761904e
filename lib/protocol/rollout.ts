/** What the deploy tells running nodes, and what a master answers. Times are in milliseconds since 1970. */
import * as v from 'valibot';
import type { Master } from './members';
import { PROTOCOL } from './version';

/** Which revision each slot boots. The seeder finds `"SLOT":"DIGEST"` in its text, so nothing else may look like that. */
export interface Assignment {
  readonly protocol: number;
  readonly revisions: Readonly<Record<string, string>>;
}

export interface Target {
  readonly revision: string;
  /** A launch template's ID and version, with a colon between them. */
  readonly machine: string;
  /** The machine's user data names a revision of its own, as that of 0.1.0 does. */
  readonly isPinned?: boolean;
}

export interface Slot extends Master {
  readonly group: string;
  readonly from: Target;
  readonly to: Target;
  /** The launch template version that the master's group is to launch at present. */
  readonly machine: string;
  /** The master was down when the rollout began. */
  readonly wasDown?: boolean;
  /** The rollout has broken the master or lost sight of it, and will replace it unless it turns out healthy. */
  readonly isSuspect?: boolean;
  readonly suspicions?: number;
  /** An earlier rollout has drained or removed the master. It comes back by itself, so the rollout waits for it. */
  readonly isReturning?: boolean;
}

/** A master that the deploy no longer has. CloudFormation deletes its group once the rollout has removed its member. */
export interface Departure extends Slot {
  readonly state: 'serving' | 'draining' | 'removed';
}

/** What is being done to one master. There is never more than one step. */
export interface Step {
  /** The rollout's `serial` when the step began. */
  readonly id: number;
  /**
   * `leave` drains a master, and can be called off. It is followed by `replace`, which cannot. In `remove`, a master
   * that stays takes the members of the drained departures out of etcd.
   */
  readonly action: 'try' | 'switch' | 'leave' | 'replace' | 'remove';
  readonly slot: string;
  /** The instance that the step is for. Absent if the slot has none. */
  readonly instance?: string;
  readonly target: Target;
  /** What the slot was assigned before, should the step be called off. */
  readonly before: Target;
  /** The slots that have to be healthy. The master checks them itself at the last moment. */
  readonly needs: readonly string[];
  /** The slots that the rollout has finished with. If the master leads etcd, it should hand over to one of them. */
  readonly heirs: readonly string[];
  /** When the master was seen to be out of the load balancers. */
  readonly left?: number;
  /**
   * An earlier rollout began the step. It has to end before the next begins, and its outcome does not count for this
   * rollout.
   */
  readonly isInherited?: boolean;
}

export interface RolloutSettings {
  readonly architecture: string;
  /** The ARNs of the masters' target groups, the internal load balancer's first. */
  readonly targetGroups: readonly string[];
  readonly drainSeconds: number;
  readonly bootSeconds: number;
  readonly allowDegraded: boolean;
}

/**
 * The masters' assignment, and the whole state of their latest rollout. It is one object, so that one conditional
 * write both records a decision and tells the masters of it.
 */
export interface Rollout extends Assignment {
  /** It goes up with every write. */
  readonly serial: number;
  readonly since: number;
  readonly started: number;
  /** A failure turns `trying` or `forward` into `back`. */
  readonly phase: 'checking' | 'trying' | 'forward' | 'finished' | 'back' | 'undone';
  /** CloudFormation is rolling back, so nothing is refused or tried first. */
  readonly isRollback: boolean;
  readonly settings: RolloutSettings;
  readonly slots: readonly Slot[];
  /** The masters that the deploy adds. CloudFormation launches them after the rollout, and they join by themselves. */
  readonly arrivals?: readonly Slot[];
  readonly departures?: readonly Departure[];
  /** The number of masters has changed at some time, so the cluster has existed and no master may found a new one. */
  readonly hasResized?: boolean;
  readonly step?: Step;
  /** The backup order that stood when the rollout began. The backup of any later one serves. */
  readonly earlierBackup?: string;
  readonly failure?: string;
  /** The safeguards that the rollout had to go without, such as a program that the trial could not judge. */
  readonly notes: readonly string[];
  /** The way back is blocked by a master that stays down. The deploy ends, and the rollout goes on when it can. */
  readonly isStalled?: boolean;
}

export function isOver({ phase }: Rollout): boolean {
  return phase === 'finished' || phase === 'undone';
}

/** The masters that may be members of etcd. */
export function admittedMasters({ slots, arrivals = [], departures = [] }: Rollout): Slot[] {
  return [...slots, ...arrivals, ...departures.filter(({ state }) => state === 'serving')];
}

/** The departures whose members may still have a vote. */
export function unremoved({ departures = [] }: Rollout): Departure[] {
  return departures.filter(({ state }) => state !== 'removed');
}

/** How long a master has to become healthy after a switch. Nothing is launched or downloaded in that time. */
export function switchSeconds({ bootSeconds }: Pick<RolloutSettings, 'bootSeconds'>): number {
  return Math.min(bootSeconds, 300);
}

const STEP_ANSWER = v.object({
  step: v.number(),
  /**
   * After `declined` nothing has changed, and after `failed` the master is healthy on its last good revision.
   * After `broken` it is not.
   */
  state: v.picklist(['done', 'declined', 'failed', 'broken']),
  detail: v.string(),
});

export const FOLLOWER_REPORT = v.object({
  protocol: v.literal(PROTOCOL),
  instance: v.string(),
  architecture: v.string(),
  /** Its last good revision. */
  revision: v.string(),
  /**
   * The rollout's `serial` that the master had read before it gathered this report. It dates the report without a
   * clock.
   */
  seen: v.number(),
  /** Why it is not healthy, if it is not. */
  problem: v.optional(v.string()),
  isLeader: v.boolean(),
  answer: v.optional(STEP_ANSWER),
  /** As a departure, it has left the load balancers and stopped its API server. */
  hasRetired: v.optional(v.boolean()),
});

export type StepAnswer = v.InferOutput<typeof STEP_ANSWER>;
export type FollowerReport = v.InferOutput<typeof FOLLOWER_REPORT>;

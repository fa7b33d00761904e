import {
  DeregisterTargetsCommand,
  DescribeTargetHealthCommand,
  ElasticLoadBalancingV2Client,
  RegisterTargetsCommand,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentConfig } from '../protocol/agent-config';
import { required } from '../required';
import { clientSettings } from './aws';
import { allMasters } from './masters';
import { fact, RUN_FOLDER } from './node';

const newClient = () => new ElasticLoadBalancingV2Client(clientSettings('elasticloadbalancing'));

export type Targets = NonNullable<AgentConfig['targets']>;

/** This file exists from the start of a drain, and keeps the node from joining the load balancers again. */
const LEAVING = `${RUN_FOLDER}/leaving`;

interface Leaving {
  /** Since when the node has been out of the load balancers. */
  readonly since?: number;
  /** The rollout's step that asked for it, if one did. */
  readonly step?: number;
}

export function leaving(): Leaving | undefined {
  return existsSync(LEAVING) ? (JSON.parse(readFileSync(LEAVING, 'utf8')) as Leaving) : undefined;
}

function markLeaving(state: Leaving): void {
  writeFileSync(`${LEAVING}.${process.pid}`, JSON.stringify(state));
  renameSync(`${LEAVING}.${process.pid}`, LEAVING);
}

async function targetsOf(TargetGroupArn: string | undefined): Promise<{ Id: string; state?: string }[]> {
  const { TargetHealthDescriptions = [] } = await newClient().send(new DescribeTargetHealthCommand({ TargetGroupArn }));
  return TargetHealthDescriptions.map(({ Target, TargetHealth }) => ({
    Id: required(Target?.Id, "A target's ID"),
    state: TargetHealth?.State,
  }));
}

/** Puts this node behind the load balancers, and clears out nodes that died without leaving. */
export async function joinTargetGroups(targets: Targets, masters = allMasters()): Promise<void> {
  if (leaving()) return;
  const own = fact('ADDRESS');
  for (const TargetGroupArn of targets.groupArns.split(',')) {
    await newClient().send(new RegisterTargetsCommand({ TargetGroupArn, Targets: [{ Id: own }] }));
    // A node that was only unhealthy, and is not dead, registers again at its next sync.
    const dead = (await targetsOf(TargetGroupArn)).filter(
      ({ Id, state }) => state?.startsWith('unhealthy') && Id !== own && !masters.some(({ address }) => address === Id),
    );
    if (dead.length > 0)
      await newClient().send(new DeregisterTargetsCommand({ TargetGroupArn, Targets: dead.map(({ Id }) => ({ Id })) }));
  }
}

/** Takes this node out of the load balancers, and waits until they have stopped sending to it. */
export async function leaveTargetGroups(targets: Targets, step?: number, signal?: AbortSignal): Promise<void> {
  const Id = fact('ADDRESS');
  let since = leaving()?.since;
  markLeaving({ since, step });
  for (const TargetGroupArn of targets.groupArns.split(',')) {
    if (!(await targetsOf(TargetGroupArn)).some((one) => one.Id === Id && one.state !== 'draining')) continue;
    await newClient().send(new DeregisterTargetsCommand({ TargetGroupArn, Targets: [{ Id }] }));
    since = Date.now();
  }
  since ??= Date.now();
  markLeaving({ since, step });
  await sleep(Math.max(0, since + targets.drainSeconds * 1000 - Date.now()), undefined, { signal });
}

/** Calls a drain off. */
export function returnToTargetGroups(targets: Targets): Promise<void> {
  rmSync(LEAVING, { force: true });
  return joinTargetGroups(targets);
}

async function ownState({ groupArns }: Targets): Promise<string> {
  const own = (await targetsOf(groupArns.split(',')[0])).find(({ Id }) => Id === fact('ADDRESS'));
  return own?.state ?? 'not registered';
}

export async function isHealthyTarget(targets: Targets): Promise<boolean> {
  return (await ownState(targets)) === 'healthy';
}

/** Throws until the load balancers send traffic to this node. Only then may the next master go. */
export async function expectTraffic(targets: Targets): Promise<void> {
  const state = await ownState(targets);
  if (state === 'healthy') return;
  // The load balancer checks only every few seconds, and its API has a rate limit.
  await sleep(1000);
  throw new Error(`the load balancer has this node as ${state}`);
}

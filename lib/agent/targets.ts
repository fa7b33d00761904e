import {
  DeregisterTargetsCommand,
  DescribeTargetHealthCommand,
  ElasticLoadBalancingV2Client,
  RegisterTargetsCommand,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentConfig } from '../protocol/agent-config';
import { clientSettings } from './aws';
import { fact } from './node';

const newClient = () => new ElasticLoadBalancingV2Client(clientSettings('elasticloadbalancing'));

type Targets = NonNullable<AgentConfig['targets']>;

/** The groups that this node has to join and leave by itself. A master's address is always in them. */
function groupsToManage({ groupArns, masters }: Targets): string[] {
  return masters.includes(fact('ADDRESS')) ? [] : groupArns.split(',');
}

async function targetsOf(TargetGroupArn: string | undefined): Promise<{ Id: string; state?: string }[]> {
  const { TargetHealthDescriptions = [] } = await newClient().send(new DescribeTargetHealthCommand({ TargetGroupArn }));
  return TargetHealthDescriptions.map(({ Target, TargetHealth }) => ({
    Id: Target?.Id ?? '',
    state: TargetHealth?.State,
  }));
}

/** Puts this node behind the load balancers, and clears out nodes that died without leaving. */
export async function joinTargetGroups(targets: Targets): Promise<void> {
  const own = fact('ADDRESS');
  for (const TargetGroupArn of groupsToManage(targets)) {
    await newClient().send(new RegisterTargetsCommand({ TargetGroupArn, Targets: [{ Id: own }] }));
    // One that was only unwell registers again at its next sync.
    const dead = (await targetsOf(TargetGroupArn)).filter(
      ({ Id, state }) => state?.startsWith('unhealthy') && ![own, ...targets.masters].includes(Id),
    );
    if (dead.length > 0)
      await newClient().send(new DeregisterTargetsCommand({ TargetGroupArn, Targets: dead.map(({ Id }) => ({ Id })) }));
  }
}

export async function leaveTargetGroups(targets: Targets): Promise<void> {
  for (const TargetGroupArn of groupsToManage(targets)) {
    await newClient().send(new DeregisterTargetsCommand({ TargetGroupArn, Targets: [{ Id: fact('ADDRESS') }] }));
  }
}

/** The next master may go only once this one takes its share of the traffic. */
export async function expectTraffic({ groupArns }: Targets): Promise<void> {
  const { state = 'not registered' } =
    (await targetsOf(groupArns.split(',')[0])).find(({ Id }) => Id === fact('ADDRESS')) ?? {};
  if (state === 'healthy') return;
  // The load balancer checks only every few seconds, and its API has a rate limit.
  await sleep(1000);
  throw new Error(`the load balancer has this node as ${state}`);
}

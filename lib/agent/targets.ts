import {
  DeregisterTargetsCommand,
  DescribeTargetHealthCommand,
  ElasticLoadBalancingV2Client,
  RegisterTargetsCommand,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import type { AgentConfig } from '../plan/agent-config';
import { clientSettings } from './aws';
import { fact } from './node';

const newClient = () => new ElasticLoadBalancingV2Client(clientSettings('elasticloadbalancing'));

/** Puts this node behind the load balancers, and clears out nodes that died without leaving. */
export async function joinTargetGroups({ targets }: AgentConfig): Promise<void> {
  const client = newClient();
  const address = fact('ADDRESS');
  for (const TargetGroupArn of targets?.groupArns.split(',') ?? []) {
    await client.send(new RegisterTargetsCommand({ TargetGroupArn, Targets: [{ Id: address }] }));

    // One that was only unwell registers again at its next sync.
    const { TargetHealthDescriptions = [] } = await client.send(new DescribeTargetHealthCommand({ TargetGroupArn }));
    const dead = TargetHealthDescriptions.filter(({ TargetHealth }) => TargetHealth?.State === 'unhealthy')
      .flatMap(({ Target }) => Target ?? [])
      .filter(({ Id = '' }) => Id !== address && !targets?.masters.includes(Id));
    if (dead.length > 0) await client.send(new DeregisterTargetsCommand({ TargetGroupArn, Targets: dead }));
  }
}

export async function leaveTargetGroups({ targets }: AgentConfig): Promise<void> {
  for (const TargetGroupArn of targets?.groupArns.split(',') ?? []) {
    await newClient().send(new DeregisterTargetsCommand({ TargetGroupArn, Targets: [{ Id: fact('ADDRESS') }] }));
  }
}

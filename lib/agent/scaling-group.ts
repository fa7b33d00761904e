/** What a node tells its Auto Scaling group. */
import {
  AutoScalingClient,
  CancelInstanceRefreshCommand,
  CompleteLifecycleActionCommand,
  DescribeAutoScalingInstancesCommand,
  DescribeInstanceRefreshesCommand,
} from '@aws-sdk/client-auto-scaling';
import { LAUNCH_HOOK } from '../protocol/conventions';
import { clientSettings } from './aws';
import { fact } from './node';

interface Place {
  readonly group?: string;
  readonly state?: string;
}

const HELD_AT_LAUNCH = 'Pending:Wait';

const newClient = () => new AutoScalingClient(clientSettings('autoscaling'));

export async function ownPlace(): Promise<Place> {
  const command = new DescribeAutoScalingInstancesCommand({ InstanceIds: [fact('INSTANCE_ID')] });
  const [own] = (await newClient().send(command)).AutoScalingInstances ?? [];
  return { group: own?.AutoScalingGroupName, state: own?.LifecycleState };
}

export async function completeHook({ group }: Place, hook: string, result: 'CONTINUE' | 'ABANDON'): Promise<void> {
  const action = { AutoScalingGroupName: group, InstanceId: fact('INSTANCE_ID'), LifecycleHookName: hook };
  await newClient().send(new CompleteLifecycleActionCommand({ ...action, LifecycleActionResult: result }));
}

/**
 * Completes the launch hook, so that the node enters service. After a reboot there is no hook to complete. It throws if
 * it should be tried again.
 */
export async function enterService(): Promise<void> {
  const place = await ownPlace();
  if (place.state === 'Pending') throw new Error('the launch hook has not begun');
  if (place.state === HELD_AT_LAUNCH) await completeHook(place, LAUNCH_HOOK, 'CONTINUE');
}

/**
 * Has Auto Scaling terminate this new node, and cancels the instance refresh. The refresh would otherwise go on
 * launching others like it for an hour.
 */
export async function abandonLaunch(): Promise<void> {
  const place = await ownPlace();
  if (place.state !== HELD_AT_LAUNCH) return;
  try {
    await cancelOwnRefresh(place);
  } finally {
    await completeHook(place, LAUNCH_HOOK, 'ABANDON');
  }
}

async function cancelOwnRefresh({ group: AutoScalingGroupName }: Place): Promise<void> {
  const client = newClient();
  const command = new DescribeInstanceRefreshesCommand({ AutoScalingGroupName, MaxRecords: 1 });
  const [{ Status, StartTime } = {}] = (await client.send(command)).InstanceRefreshes ?? [];
  // A refresh that began after this boot is the rollback that another node's failure has set off, and must not be
  // cancelled.
  const isOwn = StartTime && StartTime.getTime() < (Number(fact('STARTED')) + 1) * 1000;
  if (Status === 'InProgress' && isOwn) await client.send(new CancelInstanceRefreshCommand({ AutoScalingGroupName }));
}

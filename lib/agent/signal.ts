import {
  CloudFormationClient,
  DescribeStackResourceCommand,
  type ResourceSignalStatus,
  SignalResourceCommand,
} from '@aws-sdk/client-cloudformation';
import { setTimeout as sleep } from 'node:timers/promises';
import { required } from '../required';
import { clientSettings } from './aws';
import { fact } from './node';

const MAX_ID_LENGTH = 64;
const FAILURE_ATTEMPTS = 10;

export function signalSuccess(): Promise<void> {
  return signal('SUCCESS', [fact('INSTANCE_ID')]);
}

/**
 * Signals a failure twice. CloudFormation shows nothing of a signal but its ID, so the first signal has the reason as
 * its ID. The second has the instance's ID, which is all that an Auto Scaling group counts.
 */
export async function signalFailure(step: string, reason: string): Promise<void> {
  const id = fact('INSTANCE_ID');
  const prefix = `${id} ${step} `;
  const room = MAX_ID_LENGTH - prefix.length;
  const path = /(?<![\w:/])\/(?!\/)[\w./-]+/.exec(reason)?.[0];
  const detail = path ? path.slice(-room) : reason.replace(/[^\w .:/=-]/g, '').slice(0, room);

  for (let attempt = 0; attempt < FAILURE_ATTEMPTS; attempt++) {
    try {
      await signal('FAILURE', [prefix + detail, id]);
      return;
    } catch (error) {
      console.log(`kubeseed: CloudFormation has not been told: ${String(error)}`);
      await sleep(5000);
    }
  }
}

/** Signals whatever waits for this instance. It throws if that should be tried again. */
async function signal(Status: ResourceSignalStatus, ids: string[]): Promise<void> {
  const client = new CloudFormationClient(clientSettings('cloudformation'));
  const creating = Boolean(fact('CREATION_WAIT')) && (await creationStatus()) === 'CREATE_IN_PROGRESS';
  const target = { StackName: fact('STACK'), LogicalResourceId: fact(creating ? 'CREATION_WAIT' : 'GROUP'), Status };

  for (const UniqueId of ids) {
    await client.send(new SignalResourceCommand({ ...target, UniqueId })).catch((error: unknown) => {
      // A group that is not rolling refuses the signal, as it does after a replacement or a reboot.
      if (!isRefusal(error) || (creating && Status === 'SUCCESS')) throw error;
    });
  }
}

/** The status of the wait for the control plane's first boot. */
export async function creationStatus(): Promise<string> {
  const command = new DescribeStackResourceCommand({
    StackName: fact('STACK'),
    LogicalResourceId: fact('CREATION_WAIT'),
  });
  // This throws until the wait has begun, and the caller then asks again.
  const { StackResourceDetail } = await new CloudFormationClient(clientSettings('cloudformation')).send(command);
  return required(StackResourceDetail?.ResourceStatus, 'The status of the wait condition');
}

function isRefusal(error: unknown): boolean {
  return (error as Error).name === 'ValidationError';
}

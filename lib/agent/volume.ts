import { AttachVolumeCommand, EC2Client } from '@aws-sdk/client-ec2';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { PATHS } from '../protocol/conventions';
import { clientSettings } from './aws';
import { ensureFileSystem, growFileSystem } from './file-system';
import { fact, run } from './node';
import { step } from './steps';

/** Attaches and mounts the etcd volume. After a reboot it is still attached, so EC2 is not asked. */
export async function mountVolume(volumeId: string): Promise<void> {
  if (isMounted()) return;
  const device = deviceOf(volumeId);
  let nextRequest = 0;
  let waitingFor = '';

  await step('volume', async () => {
    if (!existsSync(device) && Date.now() >= nextRequest) {
      nextRequest = Date.now() + 3000;
      waitingFor = await attach(volumeId);
    }
    if (!existsSync(device)) throw new Error(`${volumeId} is not attached: ${waitingFor}`);

    await ensureFileSystem(device);
    mkdirSync(PATHS.etcdVolume, { recursive: true });
    await run('mount', '-t', 'ext4', '-o', 'noatime,nodev,nosuid,noexec', device, PATHS.etcdVolume);
  });
}

export function isMounted(): boolean {
  return readFileSync('/proc/self/mounts', 'utf8').includes(` ${PATHS.etcdVolume} `);
}

/** Gives back the job that makes the file system fill its volume, at boot and whenever the volume has grown. */
export function volumeGrower(volumeId: string): () => Promise<void> {
  let filled = 0;
  return async () => {
    if (!isMounted()) return;
    const size = await volumeBytes(volumeId);
    if (size !== filled) await growFileSystem(deviceOf(volumeId));
    filled = size;
  };
}

export async function volumeBytes(volumeId: string): Promise<number> {
  return Number(await run('blockdev', '--getsize64', deviceOf(volumeId)));
}

function deviceOf(volumeId: string): string {
  return `/dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_${volumeId.replace('-', '')}`;
}

/** Asks for the volume, and says what became of it. One that is in use is waited for, never taken by force. */
function attach(VolumeId: string): Promise<string> {
  const command = new AttachVolumeCommand({ VolumeId, InstanceId: fact('INSTANCE_ID'), Device: '/dev/sdf' });
  return new EC2Client(clientSettings('ec2')).send(command).then(
    () => 'its device has not appeared',
    (error: unknown) => String(error),
  );
}

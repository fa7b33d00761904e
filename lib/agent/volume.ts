import { AttachVolumeCommand, EC2Client } from '@aws-sdk/client-ec2';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { PATHS } from '../plan/conventions';
import { clientSettings } from './aws';
import { ensureFileSystem } from './file-system';
import { fact, run } from './node';
import { step } from './steps';

/** Attaches and mounts the etcd volume. After a reboot it is still attached, so EC2 is not asked. */
export async function mountVolume(volumeId: string): Promise<void> {
  if (readFileSync('/proc/self/mounts', 'utf8').includes(` ${PATHS.etcdVolume} `)) return;
  const device = `/dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_${volumeId.replace('-', '')}`;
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

/** Asks for the volume, and says what became of it. One that is in use is waited for, never taken by force. */
function attach(VolumeId: string): Promise<string> {
  const command = new AttachVolumeCommand({ VolumeId, InstanceId: fact('INSTANCE_ID'), Device: '/dev/sdf' });
  return new EC2Client(clientSettings('ec2')).send(command).then(
    () => 'its device has not appeared',
    (error: unknown) => String(error),
  );
}

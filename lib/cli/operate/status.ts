import { findBackup } from '../../store/backups';
import { keys } from '../../store/keys';
import type { MasterStatus } from '../../store/records';
import { getJson } from '../../store/store';
import { printable, table, timeText } from '../table';
import type { Deployment } from './deployment';

export async function status(deployment: Deployment, { json }: { json?: boolean }): Promise<void> {
  const { record, store, stack, fleet } = deployment;
  const reports = (await deployment.masters()).map(async (master) => {
    const said = await getJson<MasterStatus>(store, keys.status(master.slot));
    // What the instance before it said no longer holds.
    const { time, revision, certificateExpires, volumeUsedPercent }: Partial<MasterStatus> =
      said && said.instance === master.instance ? said : {};
    return { ...master, revision, certificateExpires, volumeUsedPercent, reported: time };
  });
  const [masters, stackStatus, lastBackup] = await Promise.all([
    Promise.all(reports),
    fleet.stackStatus(stack),
    findBackup(store),
  ]);
  const { name, kubernetesVersion } = record;
  if (json) return console.log(JSON.stringify({ name, kubernetesVersion, stackStatus, masters, lastBackup }, null, 2));

  const rows = masters.map((master) => [
    master.slot,
    master.instance ?? '-',
    master.healthy ? 'healthy' : master.instance ? 'unhealthy' : 'empty',
    master.revision?.slice(0, 12) ?? '-',
    master.certificateExpires ? timeText(master.certificateExpires) : '-',
    master.volumeUsedPercent === undefined ? '-' : `${master.volumeUsedPercent}%`,
    master.reported ? timeText(master.reported) : '-',
  ]);
  const lines = [
    `${name}: Kubernetes ${kubernetesVersion}, ${stack} is ${stackStatus}`,
    table([['MASTER', 'INSTANCE', 'HEALTH', 'REVISION', 'CERTIFICATE EXPIRES', 'VOLUME', 'REPORTED'], ...rows]),
    `Last backup: ${lastBackup ? `${lastBackup.id} (${lastBackup.reason})` : 'none'}`,
  ];
  console.log(printable(lines.join('\n\n')));
}

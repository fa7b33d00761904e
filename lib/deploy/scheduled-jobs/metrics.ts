import { METRIC_NAMESPACE, type MetricName, type ScheduledJobsRequest } from '../../protocol/resources';
import { backupIds, timeOfBackup } from '../../store/backups';
import type { MasterStatus } from '../../store/records';
import { masterStatuses } from '../../store/reports';
import type { Store } from '../../store/store';

/** Prints the metrics in CloudWatch's embedded format. What is not known is left out, and so counts as missing. */
export async function publishMetrics(store: Store, { Bucket }: ScheduledJobsRequest): Promise<void> {
  const now = Date.now();
  const masters = await masterStatuses(store);
  const expiries = masters.flatMap(({ certificateExpires }) => certificateExpires ?? []).map(Date.parse);
  const newest = (await backupIds(store)).at(-1);

  const metrics: [MetricName, string, number][] = [
    ['CertificateSecondsLeft', 'Seconds', (Math.min(...expiries) - now) / 1000],
    ['BackupAgeSeconds', 'Seconds', newest ? (now - timeOfBackup(newest)) / 1000 : NaN],
    ['EtcdVolumeUsedPercent', 'Percent', Math.max(...masters.flatMap((status) => status.volumeUsedPercent ?? []))],
    ['EtcdQuotaUsedPercent', 'Percent', Math.max(...masters.flatMap(quotaUsed))],
  ];
  const known = metrics.filter(([, , value]) => Number.isFinite(value));
  if (known.length === 0) return;
  const directive = {
    Namespace: METRIC_NAMESPACE,
    Dimensions: [['Store']],
    Metrics: known.map(([Name, Unit]) => ({ Name, Unit })),
  };
  const values = Object.fromEntries(known.map(([name, , value]) => [name, Math.round(value)]));
  const event = { _aws: { Timestamp: now, CloudWatchMetrics: [directive] }, Store: Bucket, ...values };
  // Lambda puts a prefix before what console.log prints, and the line has to be JSON alone.
  process.stdout.write(`${JSON.stringify(event)}\n`);
}

/** While etcd refuses writes it counts as full, whatever the size of its database. */
function quotaUsed({ quotaUsedPercent, etcdAlarms }: MasterStatus): number[] {
  return [quotaUsedPercent ?? [], etcdAlarms?.includes('NOSPACE') ? 100 : []].flat();
}

import { describe } from '../../aws/errors';
import type { ScheduledJobsRequest } from '../../protocol/resources';
import type { Store } from '../../store/store';
import { expireBackups, scheduleBackup } from './backups';
import { publishMetrics } from './metrics';
import { pruneRevisions } from './prune';
import { renewCertificates } from './renew';

const JOBS = [renewCertificates, scheduleBackup, publishMetrics, expireBackups, pruneRevisions];

/** Runs every few minutes. Each job does only what is due, and one that fails does not hold up the others. */
export async function runScheduledJobs(request: ScheduledJobsRequest, store: Store): Promise<void> {
  const failures: string[] = [];
  for (const job of JOBS) await job(store, request).catch((error: unknown) => failures.push(describe(error)));
  if (failures.length > 0) throw new Error(failures.join('; '));
}

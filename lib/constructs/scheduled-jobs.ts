import { Duration } from 'aws-cdk-lib';
import * as events from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { Construct } from 'constructs';
import type { ScheduledJobsRequest } from '../protocol/resources';
import { folders, keys } from '../store/keys';
import type { Cluster } from './machines';

const below = (...prefixes: string[]) => prefixes.map((prefix) => `${prefix}*`);

/** Renews certificates, orders backups, publishes the metrics and prunes the store, on one schedule. */
export class ScheduledJobs extends Construct {
  constructor(scope: Construct, id: string, { store, spec: { name, seconds } }: Cluster) {
    super(scope, id);
    const runner = store.addFunction(this, 'Function', {
      description: `Renews the certificates of ${name}, orders its backups and prunes its store`,
      handler: 'index.scheduledJobs',
      timeout: Duration.minutes(4),
      memorySize: 256,
    });
    store.addWriter(this);
    const housekept = below(folders.memos, folders.retired, folders.backups);
    store.grantObjects(runner, {
      read: [...housekept, ...below(folders.authorities, folders.status), keys.revision('*', '*'), keys.published],
      write: [keys.liveSet('*', '*', 'certificates'), keys.backupOrder],
      remove: [...housekept, keys.artifact('*'), keys.object('*', '*'), keys.revision('*', '*')],
    });

    // The jobs run at least ten times in a certificate's life.
    const period = Duration.minutes(Math.min(5, Math.floor(seconds.certificateLifetime / 600)));
    const request: ScheduledJobsRequest = {
      Bucket: store.bucket.bucketName,
      PeriodSeconds: period.toSeconds(),
      BackupSeconds: seconds.backupInterval,
      RetentionSeconds: seconds.backupRetention,
    };
    new events.Rule(this, 'Schedule', {
      schedule: events.Schedule.rate(period),
      targets: [new LambdaFunction(runner, { event: events.RuleTargetInput.fromObject(request) })],
    });
  }
}

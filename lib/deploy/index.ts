/** The Lambda functions: the custom resources' handler, the rollout, the healer, the scheduled jobs and break-glass. */
import { S3Client } from '@aws-sdk/client-s3';
import { Fleet } from '../aws/fleet';
import { whileRightsSettle, within } from '../aws/retry';
import { S3Store } from '../aws/s3-store';
import type { BreakGlassRequest, HealRequest, ResumeRequest, ScheduledJobsRequest } from '../protocol/resources';
import { required } from '../required';
import { awsSources } from './aws-sources';
import { issueBreakGlass } from './break-glass';
import { answer, type Context, type Request } from './custom-resource';
import { healMasters } from './heal';
import { handle } from './resources';
import { resume, serveRequest } from './rollout';
import type { Services } from './services';
import { runScheduledJobs } from './scheduled-jobs';

function servicesFor(bucket: string): Services {
  const s3 = new S3Client({ followRegionRedirects: true, maxAttempts: 6 });
  const open = (name: string) => new S3Store(s3, name, whileRightsSettle);
  return {
    store: open(bucket),
    bucket,
    sources: { ...awsSources(s3), store: open },
    fleet: new Fleet({}, whileRightsSettle),
  };
}

function inTime<T>(context: Context, work: () => Promise<T>): Promise<T> {
  return within(context.getRemainingTimeInMillis(), work);
}

export function handler(request: Request, context: Context): Promise<void> {
  return answer(request, context, () => handle(request, servicesFor(String(request.ResourceProperties.Bucket))));
}

export function rollOut(event: Request | ResumeRequest, context: Context): Promise<void> {
  return inTime(context, () =>
    'RequestType' in event
      ? serveRequest(event, servicesFor(String(event.ResourceProperties.Bucket)), context)
      : resume(servicesFor(event.Bucket), context),
  );
}

export async function heal(request: HealRequest, context: Context): Promise<void> {
  console.log(await inTime(context, () => healMasters(request, servicesFor(request.Bucket), Date.now())));
}

export function scheduledJobs(request: ScheduledJobsRequest, context: Context): Promise<void> {
  return inTime(context, () => runScheduledJobs(request, servicesFor(request.Bucket).store));
}

export function breakGlass({ publicKey }: BreakGlassRequest, context: Context): Promise<string> {
  // The bucket is not the caller's to choose.
  const bucket = required(process.env.BUCKET, 'The variable BUCKET');
  return inTime(context, () => issueBreakGlass(publicKey, servicesFor(bucket).store));
}

/** The Lambda functions: one behind every custom resource, and one on a schedule. */
import { S3Client } from '@aws-sdk/client-s3';
import type { HealRequest } from '../plan/resources';
import { awsFleet } from './aws-fleet';
import { awsSources } from './aws-sources';
import { answer, type Context, type Request } from './custom-resource';
import { healMasters } from './heal';
import { handle } from './resources';
import { S3Store } from './s3-store';
import type { Services } from './services';

function servicesFor(bucket: string): Services {
  const s3 = new S3Client({ followRegionRedirects: true, maxAttempts: 6 });
  return { store: new S3Store(s3, bucket), sources: awsSources(s3), fleet: awsFleet };
}

export function handler(request: Request, context: Context): Promise<void> {
  return answer(request, context, () => handle(request, servicesFor(String(request.ResourceProperties.Bucket))));
}

export async function heal(request: HealRequest): Promise<void> {
  console.log(await healMasters(request, servicesFor(request.Bucket), Date.now()));
}

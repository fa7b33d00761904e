/** The Lambda functions: one behind every custom resource, two on schedules, and one for an emergency. */
import { S3Client } from '@aws-sdk/client-s3';
import { Fleet } from '../aws/fleet';
import { whileRightsSettle } from '../aws/retry';
import { S3Store } from '../aws/s3-store';
import type { BreakGlassRequest, HealRequest, UpkeepRequest } from '../plan/resources';
import { awsSources } from './aws-sources';
import { issueBreakGlass } from './break-glass';
import { answer, type Context, type Request } from './custom-resource';
import { healMasters } from './heal';
import { handle } from './resources';
import type { Services } from './services';
import { keepUp } from './upkeep';

function servicesFor(bucket: string): Services {
  const s3 = new S3Client({ followRegionRedirects: true, maxAttempts: 6 });
  const open = (name: string) => new S3Store(s3, name, whileRightsSettle);
  return { store: open(bucket), sources: { ...awsSources(s3), store: open }, fleet: new Fleet() };
}

export function handler(request: Request, context: Context): Promise<void> {
  return answer(request, context, () => handle(request, servicesFor(String(request.ResourceProperties.Bucket))));
}

export async function heal(request: HealRequest): Promise<void> {
  console.log(await healMasters(request, servicesFor(request.Bucket), Date.now()));
}

export function upkeep(request: UpkeepRequest): Promise<void> {
  return keepUp(request, servicesFor(request.Bucket).store);
}

export function breakGlass({ publicKey }: BreakGlassRequest): Promise<string> {
  // The bucket is not the caller's to choose.
  return issueBreakGlass(publicKey, servicesFor(process.env.BUCKET ?? '').store);
}

/** The Lambda function behind every custom resource. */
import { S3Client } from '@aws-sdk/client-s3';
import { answer, type Context, type Request } from './custom-resource';
import { awsSources } from './aws-sources';
import { handle } from './resources';
import { S3Store } from './s3-store';

export function handler(request: Request, context: Context): Promise<void> {
  const s3 = new S3Client({ followRegionRedirects: true, maxAttempts: 6 });
  const store = new S3Store(s3, String(request.ResourceProperties.Bucket));
  return answer(request, context, () => handle(request, { store, sources: awsSources(s3) }));
}

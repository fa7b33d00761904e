import type { Network } from '../machine/network';
import { ACCOUNT, SERVICE_ADDRESS } from '../site';
import type { Iam } from './iam';
import { isAllowed } from './policies';
import type { Exchange } from './protocol';
import type { S3 } from './s3';

export const CLOUDFRONT_DOMAIN = 'cloudfront.net';

/** A new distribution answers with errors for a while after CloudFormation has reported it. */
const SPREADS_MS = 3000;

interface Distribution {
  readonly id: string;
  readonly bucket: string;
  /** Without an origin access control, its requests to S3 are anonymous. */
  readonly signs: boolean;
}

/** Distributions in front of a bucket. */
export class CloudFront {
  private readonly distributions = new Map<string, Distribution & { since: number }>();

  constructor(
    private readonly iam: Iam,
    private readonly s3: S3,
    private readonly network: Network,
  ) {}

  add(host: string, distribution: Distribution): void {
    this.distributions.set(host, { ...distribution, since: Date.now() });
    this.network.addNames(SERVICE_ADDRESS, host);
  }

  delete(host: string): void {
    this.distributions.delete(host);
  }

  /** What anyone on the internet gets at a URL, if anything. */
  async read({ protocol, hostname, pathname }: URL): Promise<Buffer | undefined> {
    const found = this.distributions.get(hostname);
    if (protocol !== 'https:' || !found?.signs || Date.now() - found.since < SPREADS_MS) return undefined;
    const access = {
      principal: 'cloudfront.amazonaws.com',
      action: 's3:GetObject',
      resource: `arn:aws:s3:::${found.bucket}${pathname}`,
      context: { 'AWS:SourceArn': `arn:aws:cloudfront::${ACCOUNT}:distribution/${found.id}` },
    };
    if (!isAllowed(this.iam.bucketPolicy(found.bucket)?.Statement ?? [], access)) return undefined;
    return this.s3.store(found.bucket).get(pathname.slice(1));
  }

  async serve({ response, url }: Exchange): Promise<void> {
    const body = await this.read(url);
    response.writeHead(body ? 200 : 403).end(body);
  }
}

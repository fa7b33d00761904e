import { Sha256 } from '@smithy/core/checksum';
import { SignatureV4 } from '@smithy/signature-v4';
import type { AwsCredentialIdentity } from '@smithy/types';

/** What `aws eks get-token` makes: a presigned GetCallerIdentity that is bound to one cluster. */
export async function iamToken(
  clusterId: string,
  sts: { endpoint: string; region: string },
  credentials: AwsCredentialIdentity,
): Promise<string> {
  const url = new URL(sts.endpoint);
  const signer = new SignatureV4({
    service: 'sts',
    region: sts.region,
    credentials,
    sha256: Sha256,
    applyChecksum: false,
  });
  const { query } = await signer.presign(
    {
      method: 'GET',
      protocol: url.protocol,
      hostname: url.hostname,
      path: '/',
      query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
      headers: { host: url.host, 'x-k8s-aws-id': clusterId },
    },
    { expiresIn: 60 },
  );
  url.search = new URLSearchParams(query as Record<string, string>).toString();
  return `k8s-aws-v1.${Buffer.from(url.href).toString('base64url')}`;
}

import { Sha256 } from '@smithy/core/checksum';
import { SignatureV4 } from '@smithy/signature-v4';
import { REGION } from '../site';
import type { Credentials, Iam } from './iam';
import { AwsError, type Caller, type Exchange } from './protocol';

const MAX_AGE_MS = 15 * 60_000;

export function signerFor(service: string, credentials: Omit<Credentials, 'sessionToken'>): SignatureV4 {
  return new SignatureV4({
    service,
    region: REGION,
    credentials,
    sha256: Sha256,
    uriEscapePath: service !== 's3',
    applyChecksum: false,
  });
}

/** Verifies a request's Signature Version 4, in its header or its query, by signing the request again. */
export async function authenticate(
  { request, url }: Exchange,
  service: string,
  iam: Iam,
  body?: Buffer,
): Promise<Caller> {
  const presigned = url.searchParams.has('X-Amz-Signature');
  const header = (name: string) => request.headers[name]?.toString();
  const field = (name: string) =>
    (presigned
      ? url.searchParams.get(`X-Amz-${name}`)
      : new RegExp(`${name}=([^, ]+)`).exec(header('authorization') ?? '')?.[1]) ?? '';
  const amz = (name: string) => (presigned ? field(name) : header(`x-amz-${name.toLowerCase()}`)) ?? '';

  const session = iam.session(field('Credential').replace(/\/.*/, ''));
  if (session?.credentials.sessionToken !== amz('Security-Token')) {
    throw new AwsError('InvalidClientTokenId', 'The security token included in the request is invalid', 403);
  }
  const signingDate = new Date(amz('Date').replace(/^(....)(..)(..T..)(..)/, '$1-$2-$3:$4:'));
  if (!(Math.abs(Date.now() - signingDate.getTime()) < MAX_AGE_MS))
    throw new AwsError('RequestExpired', 'The request is too old', 403);

  const signableHeaders = new Set(field('SignedHeaders').split(';'));
  const unsigned = {
    method: request.method ?? '',
    protocol: url.protocol,
    hostname: url.hostname,
    path: url.pathname,
    query: Object.fromEntries([...url.searchParams].filter(([name]) => !name.startsWith('X-Amz-'))),
    headers: Object.fromEntries([...signableHeaders].map((name) => [name, header(name) ?? ''])),
    body,
  };
  const signer = signerFor(service, session.credentials);
  const expected = presigned
    ? (await signer.presign(unsigned, { signingDate, signableHeaders, expiresIn: Number(field('Expires')) })).query?.[
        'X-Amz-Signature'
      ]
    : (await signer.sign(unsigned, { signingDate, signableHeaders })).headers.authorization?.split('Signature=')[1];
  if (expected !== field('Signature')) throw new AwsError('SignatureDoesNotMatch', 'The signature does not match', 403);
  return session.caller;
}

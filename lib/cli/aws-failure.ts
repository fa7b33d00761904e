import { describe } from '../aws/errors';
import { Failure, isFailure } from './failure';

const WAYS_OUT: [RegExp, string][] = [
  [/^(CredentialsProviderError|TokenProviderError)/, 'There are no AWS credentials. Log in, or give --profile.'],
  [/^(ExpiredToken|InvalidClientTokenId|InvalidAccessKeyId)/, 'AWS does not take your credentials. Log in again.'],
  [/^(AccessDenied|UnauthorizedOperation)/, 'You lack a right in AWS.'],
  [/Region is missing/, 'No AWS region is set. Give --region.'],
  [/\b(EAI_AGAIN|ENOTFOUND)\b/, "AWS's name does not resolve. Check your network, and the spelling of the region."],
  [/\b(ECONN\w+|ETIMEDOUT|E(NET|HOST)UNREACH)\b|^TimeoutError/, 'AWS cannot be reached. Check your network.'],
];

/** An error of the AWS SDK in one line, with the way out if we know one. */
export function awsFailure(error: unknown): Failure {
  if (isFailure(error)) return error;
  const root = rootOf(error);
  const [, wayOut] = WAYS_OUT.find(([pattern]) => pattern.test(`${String(root)} ${describe(root)}`)) ?? [];
  const message = describe(error).replace(/\s+/g, ' ');
  return new Failure(wayOut ? `${wayOut} (${message})` : message);
}

function rootOf(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootOf(error.cause) : error;
}

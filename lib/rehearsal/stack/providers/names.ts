/** Names and ARNs are as long as AWS makes them, since they count towards the size of a policy. */
import { randomBytes } from 'node:crypto';
import type { Created } from '../../resource';
import { ACCOUNT, REGION } from '../../site';
import type { Context } from './provider';

export function arn(service: string, resource: string): string {
  return `arn:aws:${service}:${service === 'iam' ? '' : REGION}:${ACCOUNT}:${resource}`;
}

/** `STACK-LOGICALID-RANDOM`, of which the first two are cut to fit the service's limit. */
export function generatedName({ stack, logicalId }: Context, limit: number): string {
  const random = randomBytes(6).toString('hex').toUpperCase();
  const room = limit - random.length - '--'.length;
  const stackName = stack.name.slice(0, Math.max(room >> 1, room - logicalId.length));
  return `${stackName}-${logicalId.slice(0, room - stackName.length)}-${random}`;
}

/** Creates a resource that is no more than a name and an ARN. */
export function named(service: string, prefix: string, limit: number) {
  return (_: unknown, context: Context): Created => {
    const ref = generatedName(context, limit);
    return { ref, attributes: { Arn: arn(service, prefix + ref) } };
  };
}

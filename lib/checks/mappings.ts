import type { IamMapping } from '../plan/iam-mappings';
import { formatKey } from '../spec/findings';
import { isDeployTime } from '../spec/placeholders';
import type { NodeView } from './node-view';

/** Each IAM mapping can match someone, and no two match the same. */
export function checkMappings({ plan, findings }: NodeView): void {
  const seen = new Map<string, IamMapping>();
  for (const mapping of plan.mappings) {
    const { arn, key, groups } = mapping;
    const fault = isDeployTime(arn) ? undefined : arnFault(mapping);
    if (fault) findings.report('arn-invalid', key, `${arn} ${fault}.`);
    if (isDeployTime(arn))
      findings.report('not-checked', key, 'This ARN is only known at deploy, where its path is dropped.');

    // The authenticator ignores case, and lets the last mapping win.
    const earlier = seen.get(arn.toLowerCase());
    if (earlier) {
      const name = isDeployTime(arn) ? 'The same ARN' : arn;
      findings.report(
        'identity-duplicate',
        key,
        `${name} is also mapped in ${formatKey(earlier.key)}, and only one would count. Merge the two.`,
      );
    }
    seen.set(arn.toLowerCase(), mapping);

    if (groups.includes('system:nodes')) {
      const message = `Whoever can assume ${arn} can act as a node of this cluster. Drop the mapping if it is for another cluster's nodes.`;
      findings.report('mapping-of-nodes', key, message);
    }
  }
}

function arnFault({ arn, type }: IamMapping): string | undefined {
  const [, partition, service, account, kind = '', name = ''] =
    /^arn:(aws[\w-]*):(iam|sts)::(\d{12}):([\w-]+)(?:\/(\S+))?$/i.exec(arn) ?? [];
  const roleArn = (role: string) => `arn:${partition}:iam::${account}:role/${role}`;
  if (kind === 'assumed-role')
    return `is one session of a role. Map the role itself: ${roleArn(name.replace(/\/.*/, ''))}`;
  if (kind === 'instance-profile')
    return `is an instance profile. Map the role in it, which is often ${roleArn(name.replace(/.*\//, ''))}`;
  if (name.includes('*')) return 'has a wildcard, which the authenticator does not expand. Give the whole name';

  const isRole = kind === 'role' && service === 'iam' && name;
  const isUser = kind === 'root' || (name && kind === (service === 'iam' ? 'user' : 'federated-user'));
  if (isRole) return type === 'role' ? undefined : 'is a role. Move it to mapRoles';
  if (isUser) return type === 'user' ? undefined : 'is a user. Move it to mapUsers';
  return `is not the ARN of an IAM ${type}, such as arn:aws:iam::111122223333:${type}/Name`;
}

import type { IamMapping } from '../plan/model';
import { closestTo, formatKey } from '../spec/findings';
import { isDeployTime } from '../spec/placeholders';
import { VARIABLES } from './identities';
import type { NodeView } from './node-view';

/**
 * Checks that each IAM mapping can match someone, that no two match the same ARN, and that its names are what was
 * probably meant.
 */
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

    for (const doubt of doubtsAbout(mapping))
      findings.report('mapping-doubtful', key, `The mapping of ${arn} ${doubt}`);

    if (groups.includes('system:nodes')) {
      const message = `Whoever can assume ${arn} can act as a node of this cluster. Drop the mapping if it is for another cluster's nodes.`;
      findings.report('mapping-of-nodes', key, message);
    }
  }
}

function doubtsAbout({ arn, username, groups }: IamMapping): string[] {
  const doubts = [username, ...groups].map((name) => doubtAboutTemplate(name, /:(user\/|root$)/.test(arn)));
  if (!/^\S(.*\S)?$/.test(username))
    doubts.push('has a username that is empty, or has a blank at one end. Correct it.');
  for (const group of groups) {
    if (/^system:master$|^system:masters$/i.test(group) && group !== 'system:masters')
      doubts.push(`has the group ${group}, which has no rights. Closest: system:masters.`);
    else if (/^$|^\s|\s$|:\s|,(?!\s*\w+=)/.test(group))
      doubts.push(`has the one group "${group}". Give each group as an item of its own, with no stray blank.`);
  }
  return doubts.filter((doubt) => doubt !== undefined);
}

/**
 * Why a name's `{{…}}` may not do what was meant. The authenticator replaces only its few variables, as they are
 * spelled.
 */
function doubtAboutTemplate(name: string, isIamUser: boolean): string | undefined {
  const words: string[] = name.match(/\{+[^{}]*\}*/g) ?? [];
  const known = [...VARIABLES.keys()];
  const unknown = words.find((word) => !known.some((one) => word.includes(one)));
  if (unknown) {
    const wayOut = closestTo(`{{${unknown.replace(/\W/g, '')}}}`, known) || ` It knows ${known.join(', ')}.`;
    return `has ${unknown}, which the authenticator does not fill in.${wayOut}`;
  }
  const ofSession = isIamUser && words.find((word) => /SessionName|EC2PrivateDNSName/.test(word));
  return ofSession ? `has ${ofSession}, but an IAM user has no session to take it from. Remove it.` : undefined;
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

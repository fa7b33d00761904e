import { keyed } from '../spec/findings';
import type { AuthenticationOptions } from '../spec/options';
import { placeholder, placeholdersIn } from '../spec/placeholders';
import { withoutRolePath } from '../spec/values';
import { readAwsAuth } from './aws-auth';
import type { IamMapping } from './model';
import type { SeedBuilder } from './seed-builder';

export type MappingOptions = Pick<AuthenticationOptions, 'mapRoles' | 'mapUsers' | 'awsAuthFile'>;

/** The user's mappings from all their sources, with role ARNs as the authenticator will see them. */
export function iamMappings(node: SeedBuilder, options: MappingOptions, parent: string): IamMapping[] {
  const mappings: IamMapping[] = [];
  for (const [{ roleArn, username, groups = [] }, key] of keyed(options.mapRoles, parent, 'mapRoles')) {
    if (roleArn === undefined) node.findings.report('key-missing', key, `The mapping to ${username} needs roleArn.`);
    else mappings.push({ type: 'role', arn: roleArn, username, groups, key });
  }
  for (const [{ userArn, username, groups = [] }, key] of keyed(options.mapUsers, parent, 'mapUsers')) {
    mappings.push({ type: 'user', arn: userArn, username, groups, key });
  }
  if (options.awsAuthFile) mappings.push(...readAwsAuth(node, options.awsAuthFile, [parent, 'awsAuthFile']));

  return mappings.map((mapping) => {
    const given = mapping.arn.trim();
    const arn = withoutRolePath(given);
    if (arn !== given) {
      const message = `${given} is mapped as ${arn}, because a role's sessions do not carry its path.`;
      node.findings.report('arn-path-dropped', mapping.key, message);
    }
    return { ...mapping, arn: withoutPathAtDeploy(arn) };
  });
}

/** An ARN that is a CDK token may turn out to have a path too. */
function withoutPathAtDeploy(arn: string): string {
  const [token] = placeholdersIn(arn);
  return token && arn === placeholder('value', token.name) ? placeholder('iam-arn', token.name) : arn;
}

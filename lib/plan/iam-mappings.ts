import { type Mapping, isMapping, select, selectMappings } from '../spec/data';
import { type Key, keyed } from '../spec/findings';
import type { AuthenticationOptions } from '../spec/options';
import { placeholder, placeholdersIn } from '../spec/placeholders';
import { withoutRolePath } from '../spec/values';
import { parseYaml, YamlError } from '../spec/yaml';
import type { SeedBuilder } from './seed-builder';

export interface IamMapping {
  readonly type: 'role' | 'user';
  readonly arn: string;
  readonly username: string;
  readonly groups: readonly string[];
  readonly key: Key;
}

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
  if (options.awsAuthFile) mappings.push(...fromAwsAuth(node, options.awsAuthFile, [parent, 'awsAuthFile']));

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

function fromAwsAuth({ local, findings }: SeedBuilder, name: string, key: Key): IamMapping[] {
  const source = local.yaml(name, key);
  if (!source) return [];
  const invalid = (cause: string) => {
    const wayOut = 'Export it with: kubectl -n kube-system get configmap aws-auth -o yaml';
    findings.report('value-invalid', key, `${name} ${cause}. ${wayOut}`);
    return [];
  };

  const objects = source.values.flatMap((document) => [document, ...select(document, 'items.*')]);
  const [data] = selectMappings(objects, '*.data').filter((one) => 'mapRoles' in one || 'mapUsers' in one);
  if (!data) return invalid('holds no ConfigMap with mapRoles or mapUsers');
  if (listIn(data.mapAccounts)?.length) {
    findings.report('mapping-skipped', key, `mapAccounts in ${name} is left out. Map the accounts' roles one by one.`);
  }

  return (['role', 'user'] as const).flatMap((type) => {
    const section = type === 'role' ? 'mapRoles' : 'mapUsers';
    const entries = listIn(data[section]);
    if (!entries?.every(isMapping)) return invalid(`has a ${section} that is not a YAML list of mappings`);

    return entries.map(lowerCaseKeys).flatMap(({ [`${type}arn`]: arn, username, groups }): IamMapping[] => {
      if (typeof arn !== 'string') return invalid(`has an entry in ${section} without ${type}arn`);
      return [
        {
          type,
          arn,
          username: typeof username === 'string' ? username : arn,
          groups: [groups ?? []].flat().map(String),
          key,
        },
      ];
    });
  });
}

/** A ConfigMap holds its lists as YAML inside a string. */
function listIn(value: unknown): unknown[] | undefined {
  try {
    const list = (typeof value === 'string' ? parseYaml(value, 'literal').values[0] : value) ?? [];
    return Array.isArray(list) ? list : undefined;
  } catch (error) {
    if (error instanceof YamlError) return undefined;
    throw error;
  }
}

/** EKS writes `rolearn`, and the authenticator's own documentation `roleARN`. */
function lowerCaseKeys(entry: Mapping): Mapping {
  return Object.fromEntries(Object.entries(entry).map(([name, value]) => [name.toLowerCase(), value]));
}

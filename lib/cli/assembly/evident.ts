/** The options that a template shows by itself. They are all that is known of a stack that has no outline. */
import { durationText } from '../../plan/outline';
import { RESOURCE_TYPES } from '../../protocol/resources';
import { type Mapping, select, selectMappings } from '../../spec/data';
import { referredBy, textOf } from './expressions';
import { siblings, type Site } from './stacks';

/** As the CDK's `RemovalPolicy` spells them. */
const REMOVAL_POLICIES: Partial<Record<string, string>> = {
  Retain: 'retain',
  RetainExceptOnCreate: 'retain-on-update-or-delete',
};

/**
 * Termination protection and the removal policy. They are read from the template, since the stack or an aspect may set
 * them.
 */
export function protectionOf({ stack, store }: Site): Mapping {
  const { DeletionPolicy = '' } = stack.resources.find(({ id }) => id === store) ?? {};
  return { terminationProtection: stack.isProtected, removalPolicy: REMOVAL_POLICIES[DeletionPolicy] ?? 'destroy' };
}

export function evidentOptions(site: Site): Mapping {
  const { stack, bearer } = site;
  const [record] = selectMappings(bearer.Properties, 'Record');
  if (!record) return protectionOf(site);

  const guard = (type: string) => siblings(stack, bearer.Properties.Bucket, type)[0]?.Properties ?? {};
  const referred = (value: unknown) => referredBy(value, stack.resources).map(({ Properties }) => Properties);
  const texts = (from: unknown, path: string) => select(from, path).flat().map(textOf);
  const shape = guard(RESOURCE_TYPES.shapeGuard);
  const securityGroups = referred(select(referred(record.endpoint), '*.SecurityGroups'));
  const jobsRequest = texts(stack.resources, '*.Properties.Targets.*.Input').find(
    (input) => input.includes('"BackupSeconds":') && input.includes(textOf(bearer.Properties.Bucket)),
  );
  const duration = (field: string) =>
    durationText(Number(new RegExp(`"${field}":(\\d+)`).exec(jobsRequest ?? '')?.[1]));

  return {
    name: record.name,
    kubernetesVersion: record.kubernetesVersion,
    etcd: { version: record.etcdVersion },
    network: { serviceCidr: record.serviceCidr, podCidr: record.podCidr },
    masters: { count: Number(shape.MasterCount), etcdVolumeGiB: Number(shape.EtcdVolumeGiB) },
    endpoint: {
      public: record.publicEndpoint !== undefined,
      allowedCidrs: texts(securityGroups, '*.SecurityGroupIngress.*.CidrIp'),
    },
    authentication: {
      adminPrincipals: texts(referred(record.adminRoleArn), '*.AssumeRolePolicyDocument.Statement.*.Principal.AWS'),
    },
    encryption: { retiredKeys: texts(guard(RESOURCE_TYPES.rollGuard), 'RetiredKeys') },
    backupInterval: duration('BackupSeconds'),
    backupRetention: duration('RetentionSeconds'),
    ...protectionOf(site),
  };
}

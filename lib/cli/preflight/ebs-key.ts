import { EC2Client, GetEbsDefaultKmsKeyIdCommand } from '@aws-sdk/client-ec2';
import {
  DescribeKeyCommand,
  GetKeyPolicyCommand,
  type GrantOperation,
  KMSClient,
  paginateListGrants,
} from '@aws-sdk/client-kms';
import { AUTO_SCALING_ROLE } from '../../protocol/conventions';
import { required } from '../../required';
import { type ClusterSpec, usesKeyEverywhere } from '../../spec/cluster-spec';
import { absentIf, type Account, collect } from './account';
import { groupsIn } from './groups';
import { type KeyUse, policyDecides, some } from './key-policy';
import { notChecked, passed, refused, type Verdict } from './verdict';

const DEFAULT = 'default';
const MANAGED = passed("Root volumes get AWS's own EBS key.");

/** The operations that Auto Scaling needs to launch an instance whose root volume is encrypted. */
const OPERATIONS: GrantOperation[] = [
  'CreateGrant',
  'Decrypt',
  'GenerateDataKeyWithoutPlaintext',
  'ReEncryptFrom',
  'ReEncryptTo',
];

/** Gives a verdict for each key of root volumes, but for one that the deploy will make. */
export async function checkEbsKeys(account: Account, spec: ClusterSpec): Promise<Verdict[]> {
  const usual = usesKeyEverywhere(spec) ? spec.encryptionKeyArn : DEFAULT;
  const keys = new Set(groupsIn(spec).flatMap(({ machine }) => machine.rootVolumeKeyArn ?? usual ?? []));
  if (keys.size === 0) return [passed("Root volumes get the cluster's own key.")];
  const judged = [...keys].map((key) => (key === DEFAULT ? checkDefaultKey(account) : checkKey(account, key, false)));
  return Promise.all(judged);
}

/** Without a key of their own, root volumes get the account's default one, whether or not it encrypts by default. */
async function checkDefaultKey(account: Account): Promise<Verdict> {
  const { KmsKeyId } = await new EC2Client(account.settings).send(new GetEbsDefaultKmsKeyIdCommand());
  const KeyId = required(KmsKeyId, "The ID of EBS's default key");
  // That key does not exist before its first use.
  return KeyId.endsWith('alias/aws/ebs') ? MANAGED : checkKey(account, KeyId, true);
}

async function checkKey(account: Account, KeyId: string, isDefault: boolean): Promise<Verdict> {
  const client = new KMSClient(account.settings);
  const answer = await client.send(new DescribeKeyCommand({ KeyId })).catch(absentIf('NotFoundException'));
  const { Arn = KeyId, KeyManager, KeyState = 'missing', AWSAccountId } = answer?.KeyMetadata ?? {};
  if (KeyManager === 'AWS') return MANAGED;
  const key = `the ${isDefault ? 'default EBS key' : 'key'} ${Arn}`;
  if (KeyState !== 'Enabled')
    return refused(
      `No node can launch, because ${key} is ${KeyState}. Enable it, or ${isDefault ? 'make another key the default' : 'name another'}.`,
    );

  const rights = await rightsOn(client, account, Arn, AWSAccountId === account.id);
  const listed = (isAllowed?: boolean) => OPERATIONS.filter((_, index) => rights[index] === isAllowed).join(', ');
  if (listed(false)) {
    const wayOut = `Allow that to ${roleOf(account)}: in a grant, or in the key's policy if the key is this account's.`;
    return refused(`Auto Scaling may not ${listed(false)} with ${key}. ${wayOut}`);
  }
  if (listed(undefined))
    return notChecked(
      `Whether Auto Scaling may ${listed(undefined)} with ${key} depends on a condition that only KMS can judge.`,
    );
  return passed(`Auto Scaling may use ${key}.`);
}

/** For each of the operations: whether it is allowed, or undefined if that depends. */
async function rightsOn(client: KMSClient, account: Account, KeyId: string, isOwnKey: boolean) {
  // Another account's policy cannot be read, and cannot admit a service-linked role without a grant.
  const { Policy } = isOwnKey ? await client.send(new GetKeyPolicyCommand({ KeyId, PolicyName: 'default' })) : {};
  const byPolicy = (operation: string) =>
    Policy ? policyDecides(Policy, useOf(account, operation)) : { allows: false, denies: false };

  const isSettled = OPERATIONS.every((operation) => byPolicy(operation).allows);
  const grants = isSettled ? [] : await collect(paginateListGrants({ client }, { KeyId }), (page) => page.Grants);
  return OPERATIONS.map((operation) => {
    const { allows, denies } = byPolicy(operation);
    const byGrants = grants
      .filter((grant) => grant.GranteePrincipal === roleOf(account) && grant.Operations?.includes(operation))
      .map(({ Constraints = {} }) => (Object.keys(Constraints).length > 0 ? undefined : true));
    const isAllowed = some([allows, ...byGrants]);
    if (denies === true || isAllowed === false) return false;
    return denies === undefined ? undefined : isAllowed;
  });
}

function roleOf({ partition, id }: Account): string {
  return `arn:${partition}:iam::${id}:role/${AUTO_SCALING_ROLE}`;
}

function useOf(account: Account, operation: string): KeyUse {
  const { id, partition, region } = account;
  return {
    roleArn: roleOf(account),
    account: [id, `arn:${partition}:iam::${id}:root`],
    action: `kms:${operation}`,
    context: {
      'aws:principalaccount': id,
      'aws:principalarn': roleOf(account),
      'kms:calleraccount': id,
      'kms:viaservice': `ec2.${region}.amazonaws.com`,
      'kms:grantisforawsresource': operation === 'CreateGrant' ? 'true' : undefined,
    },
  };
}

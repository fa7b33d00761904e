import { AwsError, listed } from '../../lib/rehearsal/aws/protocol';
import { awsApis, denial } from './aws-apis';

export const ACCOUNT = '111122223333';
export const zones = (letters) => [...letters].map((letter) => `eu-west-1${letter}`);

const VCPUS = { large: 2, xlarge: 4, '2xlarge': 8, metal: 12 };
/** Those of a new account. */
const DEFAULT_QUOTAS = { 'L-1216C47A': 5, 'L-34B43A08': 5, 'L-0263D0A3': 5, 'L-DB2E81BA': 0, 'L-3819A6DF': 0 };

/** An account that refuses nothing of the sample. */
const ROOMY = {
  parameters: { '/cdk-bootstrap/hnb659fds/version': '34' },
  zones: zones('dcba'),
  localZones: [],
  subnets: zones('abcd').map((zone) => ({ id: `default-${zone}`, zone, isDefault: true })),
  /** The zones of each instance type that not all zones offer. */
  offerings: {},
  quotas: { 'L-1216C47A': 64 },
  instances: [],
  reservations: [],
  addresses: [],
  /** The physical IDs of each stack's resources. */
  stacks: {},
  defaultKey: 'alias/aws/ebs',
  key: undefined,
  denied: [],
  errors: {},
};

function fail(code, message = code) {
  throw new AwsError(code, message);
}

/** One item to a page, after a first page that is empty, as AWS allows itself. */
function page(items, token = '0') {
  const index = Number(token);
  return { item: index === 0 ? [] : [items[index - 1]], next: index < items.length ? String(index + 1) : undefined };
}

function ec2Page(set, items, { NextToken }) {
  const { item, next } = page(items, NextToken);
  return { [set]: { item }, nextToken: next };
}

function filtersOf(parameters) {
  const names = listed({ parameters }, 'Filter.N.Name');
  return Object.fromEntries(names.map((name, index) => [name, listed({ parameters }, `Filter.${index + 1}.Value.N`)]));
}

/** `fields` says which field of an item each of EC2's filters looks at. */
function filtered(items, parameters, fields) {
  const filters = Object.entries(filtersOf(parameters));
  for (const [name] of filters) if (!fields[name]) fail('InvalidParameterValue', `The filter '${name}' is invalid`);
  return items.filter((item) => filters.every(([name, values]) => values.includes(String(item[fields[name]]))));
}

function ec2(account) {
  const zonesOf = (type) => account.offerings[type] ?? account.zones;
  return {
    'ec2:DescribeAvailabilityZones': (parameters) => {
      const all = [
        ...account.zones.map((zoneName) => ({ zoneName, zoneType: 'availability-zone' })),
        ...account.localZones.map((zoneName) => ({ zoneName, zoneType: 'local-zone' })),
      ];
      return { availabilityZoneInfo: { item: filtered(all, parameters, { 'zone-type': 'zoneType' }) } };
    },
    'ec2:DescribeSubnets': (parameters) => {
      const found = filtered(account.subnets, parameters, { 'default-for-az': 'isDefault', 'vpc-id': 'vpc' });
      const subnets = found.map(({ id, zone }) => ({ subnetId: id, availabilityZone: zone }));
      return ec2Page('subnetSet', subnets, parameters);
    },
    'ec2:DescribeInstanceTypeOfferings': (parameters) => {
      const all = filtersOf(parameters)['instance-type'].flatMap((instanceType) => {
        const locations = parameters.LocationType === 'availability-zone' ? zonesOf(instanceType) : ['eu-west-1'];
        return locations.map((location) => ({ instanceType, location }));
      });
      const found = filtered(all, parameters, { 'instance-type': 'instanceType', location: 'location' });
      return ec2Page('instanceTypeOfferingSet', found, parameters);
    },
    'ec2:DescribeInstanceTypes': (parameters) => {
      const types = filtersOf(parameters)['instance-type'].filter((type) => zonesOf(type).length > 0);
      const found = types.map((type) => ({
        instanceType: type,
        vCpuInfo: { defaultVCpus: VCPUS[type.split('.')[1]] },
      }));
      return ec2Page('instanceTypeSet', found, parameters);
    },
    'ec2:DescribeInstances': (parameters) => {
      const all = account.instances.map((one) => ({ state: 'running', tenancy: 'default', tags: {}, ...one }));
      const found = filtered(all, parameters, { 'instance-state-name': 'state' }).map((one) => ({
        instanceType: one.type,
        instanceLifecycle: one.lifecycle,
        placement: { tenancy: one.tenancy },
        tagSet: { item: Object.entries(one.tags).map(([key, value]) => ({ key, value })) },
      }));
      const reservations = found.map((item) => ({ instancesSet: { item } }));
      return ec2Page('reservationSet', reservations, parameters);
    },
    'ec2:DescribeCapacityReservations': (parameters) => {
      const all = account.reservations.map((one) => ({ state: 'active', ownerId: ACCOUNT, ...one }));
      const found = filtered(all, parameters, { state: 'state', 'owner-id': 'ownerId' });
      return ec2Page('capacityReservationSet', found, parameters);
    },
    'ec2:DescribeAddresses': () => ({
      addressesSet: { item: account.addresses.map((one) => ({ domain: 'vpc', publicIpv4Pool: 'amazon', ...one })) },
    }),
    'ec2:GetEbsDefaultKmsKeyId': () => ({ kmsKeyId: account.defaultKey }),
  };
}

function kms({ key, defaultKey, keyArn = defaultKey }) {
  const owner = keyArn.split(':')[4];
  const find = ({ KeyId }) => (key && KeyId === keyArn ? key : fail('NotFoundException'));
  return {
    'kms:DescribeKey': (parameters) => {
      const { KeyManager = 'CUSTOMER', KeyState = 'Enabled' } = find(parameters);
      return { KeyMetadata: { Arn: keyArn, AWSAccountId: owner, KeyManager, KeyState } };
    },
    'kms:GetKeyPolicy': (parameters) => {
      if (owner !== ACCOUNT) throw denial('kms:GetKeyPolicy');
      return { Policy: JSON.stringify({ Version: '2012-10-17', Statement: find(parameters).statements ?? [] }) };
    },
    'kms:ListGrants': (parameters) => {
      const { item, next } = page(find(parameters).grants ?? [], parameters.Marker);
      return { Grants: item, NextMarker: next, Truncated: next !== undefined };
    },
  };
}

function operationsOf(account) {
  const quota = (values) => (parameters) => {
    const Value = parameters.ServiceCode === 'ec2' ? values[parameters.QuotaCode] : undefined;
    return { Quota: { Value: Value ?? fail('NoSuchResourceException') } };
  };
  return {
    ...ec2(account),
    ...kms(account),
    'sts:GetCallerIdentity': () => ({ Account: ACCOUNT, Arn: `arn:aws:sts::${ACCOUNT}:assumed-role/Ops/me` }),
    'ssm:GetParameter': ({ Name }) => ({ Parameter: { Value: account.parameters[Name] ?? fail('ParameterNotFound') } }),
    'servicequotas:GetServiceQuota': quota(account.quotas),
    'servicequotas:GetAWSDefaultServiceQuota': quota(DEFAULT_QUOTAS),
    'cloudformation:ListStackResources': ({ StackName, NextToken }) => {
      const ids = account.stacks[StackName] ?? fail('ValidationError', `Stack with id ${StackName} does not exist`);
      const { item, next } = page(ids, NextToken);
      return { StackResourceSummaries: { member: item.map((id) => ({ PhysicalResourceId: id })) }, NextToken: next };
    },
  };
}

/** Every call that the mock knows. All of them only read. */
export const READS = Object.keys(operationsOf(ROOMY));

/** One region of an account. `calls` collects what it is asked, known or not. */
export function mockAccount(changes = {}) {
  const account = { ...ROOMY, ...changes };
  const operations = operationsOf(account);
  const calls = [];
  const listener = awsApis((action, parameters, scope) => {
    calls.push({ action, ...scope });
    if (account.denied.includes(action)) throw denial(action);
    if (account.errors[action]) throw new AwsError(...account.errors[action]);
    return operations[action]?.(parameters) ?? fail('InvalidAction');
  });
  return { listener, calls };
}

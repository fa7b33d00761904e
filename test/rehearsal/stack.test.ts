import { account } from './account';

let rehearsal, stack, requests;

/** The resources are custom ones, whose requests are noted. `Id` is the physical ID, and `Fails` a request's type. */
beforeEach(() => {
  rehearsal = account();
  stack = rehearsal.stack('Test');
  requests = [];
  rehearsal.functions.invoke = async (_, { RequestType, LogicalResourceId, ResourceProperties: { Id, Fails } }) => {
    const PhysicalResourceId = Id ?? LogicalResourceId;
    requests.push(`${RequestType} ${PhysicalResourceId}`);
    return { Status: Fails === RequestType ? 'FAILED' : 'SUCCESS', Reason: 'As asked', PhysicalResourceId };
  };
});

const custom = (properties = {}, attributes = {}) => ({
  Type: 'Custom::Noted',
  Properties: { ServiceToken: 'function', ...properties },
  ...attributes,
});
const deploy = (Resources, Outputs) => stack.deploy({ Resources, Outputs });
const deletions = () => requests.filter((one) => one.startsWith('Delete')).map((one) => one.slice('Delete '.length));
const CHAIN = { Top: custom({}, { DependsOn: 'Middle' }), Base: custom(), Middle: custom({ On: { Ref: 'Base' } }) };

describe('deleting', () => {
  test.each([
    ['a stack', () => stack.delete()],
    ['what has left the template', () => deploy({})],
  ])('%s goes in the reverse order of dependence', async (_, remove) => {
    await deploy(CHAIN);
    await remove();
    expect([deletions(), stack.resources.size]).toEqual([['Top', 'Middle', 'Base'], 0]);
  });

  test('a resource that fails keeps what it depends on, and nothing else', async () => {
    await deploy({ ...CHAIN, Top: custom({ Fails: 'Delete' }, { DependsOn: 'Middle' }), Other: custom() });
    await expect(stack.delete()).rejects.toThrow('Top: As asked');
    expect([stack.statusOf(), [...stack.resources.keys()].sort()]).toEqual([
      'DELETE_FAILED',
      ['Base', 'Middle', 'Top'],
    ]);
  });

  const RETAINED = {
    Always: custom({}, { DeletionPolicy: 'Retain' }),
    OnceCreated: custom({}, { DeletionPolicy: 'RetainExceptOnCreate' }),
  };
  const FAILING = { ...RETAINED, Last: custom({ Fails: 'Create' }, { DependsOn: Object.keys(RETAINED) }) };

  test('skips what is retained, by a policy that was added later too', async () => {
    await deploy({ Always: custom(), OnceCreated: custom(), Plain: custom() });
    await deploy({ ...RETAINED, Plain: custom() });
    await stack.delete();
    expect(deletions()).toEqual(['Plain']);
  });

  test('the rollback of a creation takes the resource that failed, and what is retained except on creation', async () => {
    await expect(deploy(FAILING)).rejects.toThrow('Last');
    await stack.rollBackCreation();
    expect(deletions()).toEqual(['Last', 'OnceCreated']);
  });

  test('so does the rollback of an update', async () => {
    await deploy({});
    await expect(deploy(FAILING)).rejects.toThrow('Last');
    expect([deletions(), stack.has('Always')]).toEqual([['Last', 'OnceCreated'], false]);
  });

  test('a protected stack is refused', async () => {
    await deploy(CHAIN);
    stack.isProtected = true;
    await expect(stack.delete()).rejects.toThrow('protected');
    expect(deletions()).toEqual([]);
  });
});

describe('an export in use', () => {
  const OUTPUTS = { Out: { Value: { Ref: 'Base' }, Export: { Name: 'base' } } };
  beforeEach(async () => {
    await deploy({ Base: custom() }, OUTPUTS);
    await rehearsal.stack('User').deploy({ Resources: { Use: custom({ On: { 'Fn::ImportValue': 'base' } }) } });
  });

  test('keeps its stack from being deleted, until its user is', async () => {
    await expect(stack.delete()).rejects.toThrow('Export base cannot be deleted as it is in use by User');
    await rehearsal.stack('User').delete();
    await stack.delete();
    expect([deletions(), rehearsal.stacks.size]).toEqual([['Use', 'Base'], 0]);
  });

  test('cannot be dropped or changed', async () => {
    await expect(deploy({ Base: custom() })).rejects.toThrow('in use by User');
    await expect(deploy({ Base: custom({ Id: 'Other' }) }, OUTPUTS)).rejects.toThrow('in use by User');
    expect(stack.imported('base')).toBe('Base');
  });
});

test('an export may have 1,024 characters, and no more', async () => {
  const exporting = (length) =>
    deploy({ Base: custom() }, { Out: { Value: 'x'.repeat(length), Export: { Name: 'long' } } });
  await exporting(1024);
  await expect(exporting(1025)).rejects.toThrow('Cannot export long');
  expect(stack.imported('long')).toHaveLength(1024);
});

describe('a wait condition', () => {
  const wait = (Timeout, attributes = {}) => ({
    Type: 'AWS::CloudFormation::WaitCondition',
    CreationPolicy: { ResourceSignal: { Count: 0, Timeout } },
    ...attributes,
  });
  beforeEach(() => deploy({ Wait: wait('PT5M') }));

  test.each([
    ['CreationPolicy', wait('PT6M')],
    ['Metadata', wait('PT5M', { Metadata: { a: 1 } })],
  ])('refuses an edit of its %s', async (_, Wait) => {
    await expect(deploy({ Wait })).rejects.toThrow('WaitCondition is not supported');
    expect(stack.statusOf()).toBe('UPDATE_ROLLBACK_COMPLETE');
  });

  test('is cancelled when the update that creates it fails', async () => {
    const Next = wait('PT1H', { CreationPolicy: { ResourceSignal: { Count: 1, Timeout: 'PT1H' } } });
    await expect(deploy({ Next, Other: custom({ Fails: 'Create' }) })).rejects.toThrow('Other');
    expect([stack.statusOf(), stack.statusOf('Next')]).toEqual(['UPDATE_ROLLBACK_COMPLETE', 'CREATE_FAILED']);
  });

  test('may depend on something new, and give way to one of another logical ID', async () => {
    await deploy({ Base: custom(), Wait: wait('PT5M', { DependsOn: ['Base'] }) });
    await deploy({ Next: wait('PT6M') });
    expect([stack.statusOf('Next'), stack.has('Wait')]).toEqual(['CREATE_COMPLETE', false]);
  });
});

describe('an update', () => {
  const group = (GroupDescription, SecurityGroupIngress = []) => ({
    Type: 'AWS::EC2::SecurityGroup',
    Properties: { GroupDescription, SecurityGroupIngress },
  });
  let id;
  beforeEach(async () => {
    await deploy({ Group: group('a') });
    id = stack.ref('Group');
  });

  test("changes a security group's rules in place, and replaces it for its description", async () => {
    await deploy({ Group: group('a', [{ IpProtocol: '-1' }]) });
    expect(stack.resources.get('Group')).toMatchObject({ ref: id, properties: { SecurityGroupIngress: [{}] } });
    await deploy({ Group: group('b') });
    expect(stack.ref('Group')).not.toBe(id);
  });

  test('that fails takes back the resource that it replaced', async () => {
    const Last = custom({ Fails: 'Create', On: { Ref: 'Group' } });
    await expect(deploy({ Group: group('b'), Last })).rejects.toThrow('Last');
    expect(stack.resources.get('Group')).toMatchObject({ ref: id, properties: { GroupDescription: 'a' } });
  });

  test("does not hand out a subnet's addresses again", async () => {
    const network = {
      Vpc: { Type: 'AWS::EC2::VPC', Properties: { CidrBlock: '10.0.0.0/16' } },
      Subnet: { Type: 'AWS::EC2::Subnet', Properties: { VpcId: { Ref: 'Vpc' }, CidrBlock: '10.0.0.0/24' } },
    };
    const inSubnet = { Type: 'AWS::EC2::NetworkInterface', Properties: { SubnetId: { Ref: 'Subnet' } } };
    await deploy({ ...network, First: inSubnet });
    await deploy({ ...network, First: inSubnet, Second: inSubnet });
    expect(stack.attribute('Second', 'PrimaryPrivateIpAddress')).toBe('10.0.0.5');
  });

  test("cannot change a resource's type", () => expect(deploy({ Group: custom() })).rejects.toThrow('not permitted'));
});

import { App } from 'aws-cdk-lib';
import { AwsSolutionsChecks } from 'cdk-nag';
import { resourceTags } from '../../lib/rehearsal/aws/policies';
import { addonsOf } from '../support/addons';
import { expectFindings, planOf } from '../support/projects';
import { controlPlane, resources } from '../support/stacks';

const NAME = 'aws-load-balancer-controller';
const on = (flags, more = {}) => ({ addons: { loadBalancerController: { enabled: true, flags }, ...more } });
const containerOf = (cluster) => addonsOf(cluster).object('Deployment', NAME).spec.template.spec.containers[0];
const webhooksOf = (cluster) => addonsOf(cluster).objects.flatMap(({ webhooks = [] }) => webhooks);

test('it is off unless asked for', () => {
  const off = [{}, { addons: { loadBalancerController: { enabled: false } } }];
  expect(off.flatMap((cluster) => addonsOf(cluster).names)).not.toContain('load-balancer-controller');
});

test('it is told what it cannot ask the metadata service, and has its role', () => {
  const { args, env } = containerOf(on({ 'log-level': 'debug' }));
  expect(args).toEqual(
    expect.arrayContaining([
      '--aws-region=eu-west-1',
      '--aws-vpc-id=vpc-0123abcd',
      '--cluster-name=demo',
      '--log-level=debug',
    ]),
  );
  expect(env).toContainEqual({ name: 'AWS_ROLE_ARN', value: `arn:aws:iam::111122223333:role/${NAME}` });
});

test("it calls AWS through the cluster's proxy", () => {
  const url = 'http://proxy.example.com:3128';
  expect(containerOf({ ...on(), proxy: { url } }).env).toContainEqual({ name: 'HTTPS_PROXY', value: url });
});

test("ip targets are off on our overlays, and the user's gates join ours", () => {
  const gatesOf = (cluster) => containerOf(cluster).args.find((flag) => flag.startsWith('--feature-gates='));
  expect(gatesOf(on({ 'feature-gates': 'ALBSingleSubnet=true' }))).toMatch(
    /EnableIPTargetType=false.*ALBSingleSubnet=true/,
  );
  expect(gatesOf(on({}, { podNetwork: 'none' }))).not.toContain('EnableIPTargetType');
});

describe('its webhooks', () => {
  test('have a certificate for the name that the API server asks for', () => {
    const { leaves } = planOf(on()).masters.addons.find(({ name }) => name === 'load-balancer-controller');
    const [[name, leaf], ...others] = Object.entries(leaves);
    expect([leaf.authority, leaf.usages, leaf.lifetimeSeconds, others]).toEqual([
      'webhooks',
      ['server'],
      undefined,
      [],
    ]);

    const { object } = addonsOf(on());
    const secret = object('Secret', 'aws-load-balancer-tls').stringData;
    expect(secret).toEqual({ 'tls.crt': `leaf-certificate ${name}`, 'tls.key': `leaf-key ${name}` });
    for (const { service, caBundle } of webhooksOf(on()).map(({ clientConfig }) => clientConfig)) {
      expect(object('Service', service.name)).toBeDefined();
      expect(leaf.names).toContain(`${service.name}.${service.namespace}.svc`);
      expect(caBundle).toBe('authority-certificate-base64 webhooks');
    }
  });

  test('see no Service, and hold up an Ingress only to enforce a flag', () => {
    const kinds = (webhooks) => [...new Set(webhooks.flatMap(({ rules }) => rules[0].resources))].sort();
    const heldUp = (cluster) => kinds(webhooksOf(cluster).filter(({ failurePolicy }) => failurePolicy !== 'Ignore'));
    expect(kinds(webhooksOf(on()))).not.toContain('services');
    expect(heldUp(on())).toEqual(['ingressclassparams', 'targetgroupbindings']);
    expect(heldUp(on({ 'disable-ingress-group-name-annotation': 'true' }))).toContain('ingresses');
  });
});

describe('its role', () => {
  const arn = (service, resource) => `arn:aws:${service}:eu-west-1:111122223333:${resource}`;
  const ELB = 'elasticloadbalancing';
  const [BALANCER, LISTENER, RULE, TARGETS] = [
    'loadbalancer/net',
    'listener/net',
    'listener-rule/app',
    'targetgroup',
  ].map((type) => arn(ELB, `${type}/name/1`));
  const GROUP = arn('ec2', 'security-group/sg-1');
  const taggedFor = (cluster) => resourceTags({ 'elbv2.k8s.aws/cluster': cluster });
  const taggingFor = (cluster) => ({ 'aws:RequestTag/elbv2.k8s.aws/cluster': cluster });

  let addons, stack;
  beforeAll(() => {
    [addons, stack] = [addonsOf(on()), Object.entries(resources(controlPlane(on())))];
  });
  const may = (action, resource, context) => addons.allows(NAME, action, resource, context);
  /** The tags of each of the control plane's resources whose logical ID or type matches. */
  const tagsOf = (pattern) =>
    stack
      .filter(([id, { Type }]) => pattern.test(`${id} ${Type}`))
      .map(([, { Properties }]) =>
        resourceTags(Object.fromEntries((Properties.Tags ?? []).map(({ Key, Value }) => [Key, Value]))),
      );

  const each = (service, resource, names) => names.split(' ').map((name) => [`${service}:${name}`, resource]);
  test.each([
    ...each(
      ELB,
      BALANCER,
      'DeleteLoadBalancer ModifyLoadBalancerAttributes SetSecurityGroups SetSubnets CreateListener',
    ),
    ...each(ELB, BALANCER, 'AddTags RemoveTags'),
    ...each(ELB, LISTENER, 'ModifyListener ModifyListenerAttributes DeleteListener AddListenerCertificates CreateRule'),
    ...each(ELB, RULE, 'ModifyRule SetRulePriorities DeleteRule'),
    ...each(
      ELB,
      TARGETS,
      'RegisterTargets DeregisterTargets ModifyTargetGroup ModifyTargetGroupAttributes DeleteTargetGroup',
    ),
    ...each(
      'ec2',
      GROUP,
      'AuthorizeSecurityGroupIngress RevokeSecurityGroupIngress DeleteSecurityGroup CreateTags DeleteTags',
    ),
  ])("%s reaches its own, and neither the control plane's nor another cluster's", (action, resource) => {
    expect(may(action, resource, taggedFor('demo'))).toBe(true);

    const ours = tagsOf(/::ElasticLoadBalancingV2::|^(?!.*Worker).* AWS::EC2::SecurityGroup$/);
    expect(ours.length).toBeGreaterThanOrEqual(5);
    for (const tags of [...ours, taggedFor('other')]) {
      expect([may(action, resource, tags), may(action, resource, { ...tags, ...taggingFor('demo') })]).toEqual([
        false,
        false,
      ]);
    }
  });

  test("it changes the rules of the workers' group, and nothing else of it", () => {
    const [tags] = tagsOf(/Worker.* AWS::EC2::SecurityGroup$/);
    const actions = [
      'AuthorizeSecurityGroupIngress',
      'RevokeSecurityGroupIngress',
      'DeleteSecurityGroup',
      'DeleteTags',
    ];
    expect(actions.map((action) => may(`ec2:${action}`, GROUP, tags))).toEqual([true, true, false, false]);
  });

  test.each([
    [`${ELB}:CreateLoadBalancer`, BALANCER, {}],
    [`${ELB}:CreateTargetGroup`, TARGETS, {}],
    [`${ELB}:AddTags`, BALANCER, { [`${ELB}:CreateAction`]: 'CreateLoadBalancer' }],
    [`${ELB}:AddTags`, RULE, { [`${ELB}:CreateAction`]: 'CreateRule' }],
    ['ec2:CreateSecurityGroup', GROUP, {}],
    ['ec2:CreateTags', GROUP, { 'ec2:CreateAction': 'CreateSecurityGroup' }],
  ])('%s on a new %s needs the tag of this cluster', (action, resource, context) => {
    const tags = [taggingFor('demo'), taggingFor('other'), {}];
    expect(tags.map((one) => may(action, resource, { ...context, ...one }))).toEqual([true, false, false]);
  });

  test("it creates groups only in the cluster's VPC, and cannot hand its own to another cluster", () => {
    const vpcs = ['vpc-0123abcd', 'vpc-other'].map((id) => arn('ec2', `vpc/${id}`));
    expect(vpcs.map((vpc) => may('ec2:CreateSecurityGroup', vpc))).toEqual([true, false]);
    expect(may(`${ELB}:AddTags`, BALANCER, { ...taggedFor('demo'), ...taggingFor('other') })).toBe(false);
  });

  test('it finds subnets, instances and certificates, but reads only the secrets of a tagged user pool', () => {
    const reads = ['ec2:DescribeSubnets', 'ec2:DescribeRouteTables', 'ec2:DescribeInstances', 'acm:ListCertificates'];
    expect([...reads, `${ELB}:DescribeTags`].filter((action) => !may(action, '*'))).toEqual([]);
    const mayRead = (tags) => may('cognito-idp:DescribeUserPoolClient', arn('cognito-idp', 'userpool/a'), tags);
    expect([taggedFor('demo'), {}].map(mayRead)).toEqual([true, false]);
  });

  test.each([
    ['enable-wafv2', 'wafv2:AssociateWebACL'],
    ['enable-shield', 'shield:CreateProtection'],
  ])('only %s brings %s', (flag, action) => {
    const mayWith = (flags) => addonsOf(on(flags)).allows(NAME, action, BALANCER);
    expect([{}, { [flag]: 'false' }, { [`--${flag}`]: 'true' }].map(mayWith)).toEqual([false, false, true]);
  });

  test('cdk-nag finds no wildcard in it that is not explained', () => {
    const app = App.of(controlPlane(on()));
    app.synth();
    expect(new AwsSolutionsChecks(app).validateScope(app).violations.map(({ ruleName }) => ruleName)).toEqual([]);
  });

  test("a cluster without it has no tag for it on the workers' group", () => {
    expect(JSON.stringify(resources(controlPlane()))).not.toContain('load-balancer-targets');
  });
});

describe('findings', () => {
  const ip = { 'default-target-type': 'ip' };
  expectFindings([
    ['none on the switch', on()],
    ['none beside Cilium', on({}, { podNetwork: 'cilium' })],
    ['none without the cloud controller', { ...on(), cloudController: { enabled: false } }],
    ['it needs a role', { ...on(), serviceAccounts: { iamRoles: false } }, {}, /keys-conflict: .*needs an IAM role/],
    ['its name is fixed', on({ 'cluster-name': 'other' }), {}, /flag-refused: .*--cluster-name cannot be changed/],
    ['its port is fixed', on({ 'webhook-bind-port': '443' }), {}, /flag-refused: .*--webhook-bind-port/],
    ['listeners need tags', on({ 'feature-gates': 'ListenerRulesTagging=false' }), {}, /flag-refused: .*its tag/],
    ['ip targets fail on an overlay', on(ip), {}, /flags-conflict: .*overlay/],
    ["they may work on the user's network", on(ip, { podNetwork: 'none', podNetworkPorts: [] })],
    ['or where the user turns them on', on({ ...ip, 'feature-gates': 'EnableIPTargetType=true' })],
  ]);
});

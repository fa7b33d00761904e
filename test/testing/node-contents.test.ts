import { Stack } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import { NodeSeed, WorkerGroup } from '../../lib';
import { NodeContents } from '../../lib/testing';
import { controlPlane, newStack } from '../support/stacks';

const stack = newStack();
const cluster = controlPlane(
  {
    apiServers: {},
    apiServer: { flags: { 'event-ttl': '2h' } },
    serviceAccounts: { issuer: 'https://a.example.com', extraIssuers: ['https://b.example.com'] },
    files: [
      { path: '/etc/team/where', content: `in ${stack.region}`, mode: '640', owner: '1000:10', nodes: ['masters'] },
    ],
  },
  stack,
);
const masters = NodeContents.of(cluster);

test("a file has its content, with the user's own tokens, its mode and its owner", () => {
  const path = '/etc/team/where';
  expect(masters.file(path)).toEqual({
    path,
    content: `in ${stack.region}`,
    mode: '0640',
    owner: '1000:10',
    secret: false,
  });
  expect(masters.file('/etc/kubernetes/pki/sa.key')).toMatchObject({
    content: expect.stringMatching(/^<kubeseed:/),
    secret: true,
  });
});

test("a program has its flags, ours and the user's", () => {
  expect(masters.flags('kube-apiserver')).toMatchObject({
    'event-ttl': '2h',
    'secure-port': '6443',
    'service-account-issuer': 'https://a.example.com,https://b.example.com',
  });
});

test('each kind of node has its own', () => {
  const workers = NodeContents.of(new WorkerGroup(stack, 'Blue', { controlPlane: cluster, name: 'blue' }));
  expect(workers.flags('kubelet')['node-labels']).toBe('node.kubernetes.io/group=blue');
  expect(NodeContents.ofApiServers(cluster).paths).not.toContain('/etc/team/where');
});

test('a NodeSeed has what was added after it was made', () => {
  const own = newStack();
  const role = new iam.Role(own, 'Role', { assumedBy: new iam.ServicePrincipal('ec2.amazonaws.com') });
  const seed = new NodeSeed(own, 'Seed', { launchTemplate: new ec2.LaunchTemplate(own, 'Template', { role }) });
  seed.addIamAuthenticator({ clusterId: 'legacy' });
  expect(NodeContents.of(seed).paths).toContain('/etc/kubernetes/authn.config');
});

test('asking for what is not there says what is', () => {
  expect(() => masters.file('/etc/team/were')).toThrow('/etc/team/where');
  expect(() => masters.flags('apiserver')).toThrow('kube-apiserver');
  expect(() => NodeContents.of(Stack.of(newStack()))).toThrow('is not a ControlPlane');
});

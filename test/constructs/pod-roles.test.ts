import { App, Stack } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as kms from 'aws-cdk-lib/aws-kms';
import * as s3 from 'aws-cdk-lib/aws-s3';
import * as secrets from 'aws-cdk-lib/aws-secretsmanager';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import { ServiceAccount } from '../../lib';
import { evaluate } from '../../lib/rehearsal/stack/intrinsics';
import { actionsOf, controlPlane, newStack, propertiesOf, resources, statementsOf } from '../support/stacks';

const ON = { serviceAccounts: { iamRoles: true } };
const READER = { namespace: 'app', name: 'reader' };
const short = (id) => id.replace(/[0-9A-F]{8}$/, '');
const filled = (value) =>
  evaluate(value, { ref: short, imported: String, attribute: (id, name) => `${short(id)}.${name}` });

function trustOf(construct) {
  const roles = propertiesOf(construct, 'AWS::IAM::Role');
  const role = roles.find(({ Description }) => Description?.endsWith('app/reader'));
  return JSON.parse(filled(role.AssumeRolePolicyDocument)).Statement;
}

test('nothing of it exists unless it is asked for', () => {
  const cluster = controlPlane();
  expect(() => cluster.addServiceAccount('Reader', READER)).toThrow(
    'Give Test/Cluster serviceAccounts: { iamRoles: true }.',
  );
  expect(Object.values(resources(cluster)).filter(({ Type }) => /CloudFront|OIDC|Issuer/.test(Type))).toEqual([]);
});

test('a role trusts one account and one audience, and the provider comes after its documents are served', () => {
  const cluster = controlPlane(ON);
  cluster.addServiceAccount('Reader', READER);
  const host = 'ClusterIssuerDistribution.DomainName';
  expect(trustOf(cluster)).toEqual([
    {
      Effect: 'Allow',
      Action: 'sts:AssumeRoleWithWebIdentity',
      Principal: { Federated: 'ClusterIssuerProvider.Arn' },
      Condition: {
        StringEquals: { [`${host}:sub`]: 'system:serviceaccount:app:reader', [`${host}:aud`]: 'sts.amazonaws.com' },
      },
    },
  ]);
  const needs = (type) => Object.values(resources(cluster, type))[0].DependsOn.map(short);
  expect(needs('AWS::IAM::OIDCProvider')).toContain('ClusterIssuerDocuments');
  expect(needs('Custom::KubeseedIssuer')).toEqual(
    expect.arrayContaining(['ClusterIssuerBucketPolicy', 'ClusterIssuerOwnFolder', 'ClusterOrigin']),
  );
  for (const { PublicAccessBlockConfiguration } of propertiesOf(cluster, 'AWS::S3::Bucket'))
    expect(Object.values(PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
});

test("at the user's own URL there is no CloudFront, and the handler may write two objects and delete none", () => {
  const serviceAccounts = {
    issuer: 'https://id.example.com/prod',
    issuerDocuments: 's3://oidc/prod/',
    roles: [READER],
  };
  const cluster = controlPlane(
    { serviceAccounts },
    newStack({ env: { account: '111122223333', region: 'cn-north-1' } }),
  );
  expect(resources(cluster, 'AWS::CloudFront::Distribution')).toEqual({});
  expect(Object.keys(trustOf(cluster)[0].Condition.StringEquals)).toEqual([
    'id.example.com/prod:sub',
    'id.example.com/prod:aud',
  ]);
  expect(filled(statementsOf(cluster, 'HandlerRole').filter((one) => JSON.stringify(one).includes(':oidc/')))).toEqual([
    {
      Effect: 'Allow',
      Action: 's3:PutObject',
      Resource: ['.well-known/openid-configuration', 'openid/v1/jwks'].map(
        (key) => `arn:AWS::Partition:s3:::oidc/prod/${key}`,
      ),
    },
  ]);
});

test('where CloudFront cannot serve the documents, synth says what to set', () => {
  const stack = newStack({ env: { account: '111122223333', region: 'us-gov-west-1' } });
  expect(() => controlPlane(ON, stack)).toThrow(/in us-gov-west-1.*issuerDocuments/);
});

test("in another stack, the role trusts what the control plane's stack exports", () => {
  const cluster = controlPlane(ON, newStack({}, { '@aws-cdk/core:defaultCrossStackReferences': 'strong' }));
  const account = new ServiceAccount(new Stack(App.of(cluster), 'Team'), 'Reader', {
    controlPlane: cluster,
    ...READER,
  });
  const [{ Principal, Condition }] = trustOf(account);
  expect(Principal.Federated).toMatch(/^Test:Exports.*IssuerProvider/);
  expect(Object.keys(Condition.StringEquals)[0]).toMatch(/^Test:Exports.*IssuerDistribution.*:sub$/);
});

test('an account cannot have two roles', () => {
  const cluster = controlPlane({ serviceAccounts: { roles: [READER] } });
  expect(() => cluster.addServiceAccount('Again', READER)).toThrow('app/reader, which has a role already');
});

describe.each(['strong', 'weak'])('with %s references, a grant makes no cycle', (kind) => {
  /** The resources' stack is made first in each case, so its place in the app says nothing. */
  function stacks(arrange, addAccount = (cluster) => cluster.addServiceAccount('Reader', READER)) {
    const data = newStack({}, { '@aws-cdk/core:defaultCrossStackReferences': kind });
    const platform = new Stack(App.of(data), 'Platform');
    const cluster = controlPlane(ON, platform);
    const bucket = new s3.Bucket(data, 'Bucket', { encryptionKey: new kms.Key(data, 'Key') });
    const account = addAccount(cluster, data);
    bucket.grantRead(account);
    new secrets.Secret(data, 'Secret').grantRead(account);
    arrange({ cluster, data, bucket, account });

    const granted = (stack) => actionsOf(statementsOf(stack, 'ReaderRole'));
    return { data: granted(data), platform: granted(platform) };
  }
  const ALL = expect.arrayContaining(['s3:GetObject*', 'kms:Decrypt', 'secretsmanager:GetSecretValue']);

  test("if the bucket's stack uses the cluster", () => {
    const arrange = ({ cluster, data }) => new ec2.SecurityGroup(data, 'Group', { vpc: cluster.vpc });
    expect(stacks(arrange)).toEqual({ data: ALL, platform: [] });
  });

  test("if the cluster's stack uses the bucket, even after the grant", () => {
    const arrange = ({ cluster, bucket }) =>
      cluster.addManifest('Settings', {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: 'a' },
        data: { a: bucket.bucketName },
      });
    expect(stacks(arrange)).toEqual({ data: [], platform: ALL });
  });

  test('if it depends on it only by way of a third stack', () => {
    const arrange = ({ cluster, data }) => {
      const between = new Stack(App.of(data), 'Between');
      between.addStackDependency(data);
      new sqs.Queue(between, 'Queue').grantSendMessages(cluster);
    };
    expect(stacks(arrange)).toEqual({ data: [], platform: ALL });
  });

  test("if the role also has a grant from the cluster's own stack", () => {
    const arrange = ({ cluster, account }) => new sqs.Queue(Stack.of(cluster), 'Queue').grantPurge(account);
    expect(stacks(arrange)).toEqual({ data: ALL, platform: expect.arrayContaining(['sqs:PurgeQueue']) });
  });

  test("if the account is in the bucket's stack", () => {
    const addAccount = (cluster, data) => new ServiceAccount(data, 'Reader', { controlPlane: cluster, ...READER });
    expect(stacks(() => undefined, addAccount)).toEqual({ data: ALL, platform: [] });
  });
});

/** A production cluster in an existing VPC: spot workers behind a load balancer, a GPU group, tags and a key of your own. */
import { App, Stack, Tags, Validations } from 'aws-cdk-lib';
import { Certificate } from 'aws-cdk-lib/aws-certificatemanager';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as elb from 'aws-cdk-lib/aws-elasticloadbalancingv2';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as kms from 'aws-cdk-lib/aws-kms';
import * as s3 from 'aws-cdk-lib/aws-s3';
import { ControlPlane, WorkerGroup } from 'cdk-kubeseed';

const env = { account: '111122223333', region: 'eu-west-1' };
const OFFICE = '203.0.113.0/24';
/** The NodePort of your ingress controller's Service. */
const INGRESS_PORT = 30080;

export const app = new App();
Tags.of(app).add('team', 'platform');

const platform = new Stack(app, 'Platform', { env, terminationProtection: true });
const vpc = ec2.Vpc.fromVpcAttributes(platform, 'Vpc', {
  vpcId: 'vpc-0123456789abcdef0',
  vpcCidrBlock: '10.20.0.0/16',
  availabilityZones: ['eu-west-1a', 'eu-west-1b', 'eu-west-1c'],
  privateSubnetIds: ['subnet-0a11111111111111a', 'subnet-0b11111111111111b', 'subnet-0c11111111111111c'],
  publicSubnetIds: ['subnet-0a22222222222222a', 'subnet-0b22222222222222b', 'subnet-0c22222222222222c'],
});
const controlPlane = new ControlPlane(platform, 'Cluster', {
  name: 'prod',
  kubernetesVersion: '1.36.3',
  vpc,
  encryptionKey: new kms.Key(platform, 'Key', { enableKeyRotation: true }),
  useKeyEverywhere: true,
  endpoint: { dnsRecord: { name: 'api.prod.example.com', hostedZoneId: 'Z0123456789ABCDEFGHIJ' } },
  logging: { retention: '365d' },
});

const workers = new Stack(app, 'Workers', { env });
const web = new WorkerGroup(workers, 'Web', {
  controlPlane,
  name: 'web',
  min: 3,
  max: 30,
  instanceTypes: ['m7i.xlarge', 'm6i.xlarge', 'm6a.xlarge'],
  spot: true,
  onDemandBase: 2,
  surgePercent: 25,
  ownRole: true,
});
web.autoScalingGroup.scaleOnCpuUtilization('Cpu', { targetUtilizationPercent: 60 });

const gpu = new WorkerGroup(workers, 'Gpu', {
  controlPlane,
  name: 'gpu',
  min: 0,
  max: 4,
  zones: ['eu-west-1a'],
  instanceType: 'g6.2xlarge',
  // Your image, with NVIDIA's driver and container toolkit on it.
  image: '/images/kubernetes-gpu-amd64',
  rootVolumeGiB: 200,
  rootVolumeThroughput: 500,
  taints: ['nvidia.com/gpu=present:NoSchedule'],
  kubelet: { flags: { 'max-pods': '30' } },
  containerd: { configFiles: [`${__dirname}/nvidia.toml`] },
  registryCredentials: { secretArn: 'arn:aws:secretsmanager:eu-west-1:111122223333:secret:registry-AbCdEf' },
  ownRole: true,
});
gpu.role.addToPrincipalPolicy(
  new iam.PolicyStatement({ actions: ['s3:GetObject'], resources: ['arn:aws:s3:::example-models/ranker.onnx'] }),
);

const accessLogs = new s3.Bucket(workers, 'AccessLogs', { enforceSSL: true });
Validations.of(accessLogs).acknowledge({ id: 'AwsSolutions-S1', reason: 'It is the bucket of the access logs.' });
const balancer = new elb.ApplicationLoadBalancer(workers, 'Ingress', { vpc, internetFacing: true });
balancer.logAccessLogs(accessLogs);
balancer.connections.allowFrom(ec2.Peer.ipv4(OFFICE), ec2.Port.HTTPS);
const certificateArn = 'arn:aws:acm:eu-west-1:111122223333:certificate/01234567-89ab-cdef-0123-456789abcdef';
const certificates = [Certificate.fromCertificateArn(workers, 'Certificate', certificateArn)];
balancer
  .addListener('Https', { port: 443, open: false, certificates })
  .addTargets('Web', { port: INGRESS_PORT, protocol: elb.ApplicationProtocol.HTTP, targets: [web] });

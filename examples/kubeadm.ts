/** IAM login with no boot race, for a kubeadm master that you run yourself. */
import { App, Stack } from 'aws-cdk-lib';
import { AutoScalingGroup } from 'aws-cdk-lib/aws-autoscaling';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { NodeSeed } from 'cdk-kubeseed';

const app = new App({ context: { '@aws-cdk/aws-autoscaling:generateLaunchTemplateInsteadOfLaunchConfig': true } });
const stack = new Stack(app, 'Kubeadm');
const masters = new AutoScalingGroup(stack, 'Masters', {
  vpc: new ec2.Vpc(stack, 'Vpc'),
  instanceType: new ec2.InstanceType('m7i.large'),
  // Your image, with containerd, kubelet and kubeadm on it.
  machineImage: ec2.MachineImage.fromSsmParameter('/images/kubeadm', { os: ec2.OperatingSystemType.LINUX }),
  requireImdsv2: true,
});

const apiServer = new NodeSeed(stack, 'Seed', { autoScalingGroup: masters }).addIamAuthenticator({
  clusterId: 'legacy',
  mapRoles: [{ roleArn: 'arn:aws:iam::111122223333:role/Ops', username: 'ops', groups: ['system:masters'] }],
});

const configuration = { apiVersion: 'kubeadm.k8s.io/v1beta4', kind: 'ClusterConfiguration', apiServer };
masters.addUserData(
  `cat >/etc/kubeadm.json <<'EOF'\n${JSON.stringify(configuration)}\nEOF`,
  'kubeadm init --config /etc/kubeadm.json',
);

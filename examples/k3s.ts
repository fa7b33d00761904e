/** IAM login with no boot race, for a k3s server whose launch template this app writes out by itself. */
import { App, Fn, Stack } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import { NodeSeed } from 'cdk-kubeseed';

// The + adds to the arguments that k3s has from its other files.
const DROP_IN = `kube-apiserver-arg+:
  - authentication-token-webhook-config-file=/etc/kubernetes/authn.config
kubelet-arg+:
  - pod-manifest-path=/etc/kubernetes/manifests
`;

const stack = new Stack(new App(), 'K3s');
const seed = new NodeSeed(stack, 'Seed', {
  files: [{ path: '/etc/rancher/k3s/config.yaml.d/50-iam.yaml', content: DROP_IN }],
  gatedUnits: ['k3s.service'],
});
seed.addIamAuthenticator({
  clusterId: 'edge',
  mapRoles: [{ roleArn: 'arn:aws:iam::111122223333:role/Ops', username: 'ops', groups: ['system:masters'] }],
});
seed.grantBoot(iam.Role.fromRoleName(stack, 'Server', 'k3s-server'));

new ec2.CfnLaunchTemplate(stack, 'Servers', {
  launchTemplateData: {
    // Your image, with k3s installed and enabled.
    imageId: 'ami-0123456789abcdef0',
    iamInstanceProfile: { arn: 'arn:aws:iam::111122223333:instance-profile/k3s-server' },
    userData: Fn.base64(seed.userData),
  },
}).node.addDependency(seed);

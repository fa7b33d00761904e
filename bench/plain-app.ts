/** What synth is measured against: a VPC and three groups, and nothing of ours. */
import { App, Stack } from 'aws-cdk-lib';
import { AutoScalingGroup } from 'aws-cdk-lib/aws-autoscaling';
import * as ec2 from 'aws-cdk-lib/aws-ec2';

const app = new App({ context: { '@aws-cdk/aws-autoscaling:generateLaunchTemplateInsteadOfLaunchConfig': true } });
const stack = new Stack(app, 'Plain');
const vpc = new ec2.Vpc(stack, 'Vpc');
for (const id of ['A', 'B', 'C']) {
  new AutoScalingGroup(stack, id, {
    vpc,
    instanceType: new ec2.InstanceType('m7i.large'),
    machineImage: ec2.MachineImage.latestAmazonLinux2023(),
  });
}

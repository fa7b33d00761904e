/** The constructs in an app of your own, with its VPC, roles and topic. */
import { App, Duration, Stack } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as sns from 'aws-cdk-lib/aws-sns';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import { ControlPlane, WorkerGroup } from 'cdk-kubeseed';

const app = new App();
const platform = new Stack(app, 'Platform', { terminationProtection: true });
const onCall = new iam.Role(platform, 'OnCall', { assumedBy: new iam.AccountRootPrincipal() });
const jobs = new sqs.Queue(platform, 'Jobs');

const controlPlane = new ControlPlane(platform, 'Cluster', {
  name: 'platform',
  kubernetesVersion: '1.36.3',
  vpc: new ec2.Vpc(platform, 'Vpc', { availabilityZones: ['eu-west-1a', 'eu-west-1b', 'eu-west-1c'] }),
  authentication: { mapRoles: [{ role: onCall, username: 'on-call:{{SessionName}}', groups: ['viewers'] }] },
  files: [{ path: '/etc/jobs/queue-url', content: jobs.queueUrl, nodes: ['workers'] }],
  backupInterval: Duration.minutes(30),
  alarmTopic: new sns.Topic(platform, 'Alarms'),
});
controlPlane.grantBreakGlass(onCall);

// In a stack of their own, workers that fail do not roll the masters back.
const workers = new WorkerGroup(new Stack(app, 'Workers'), 'General', { controlPlane, name: 'general', max: 5 });
jobs.grantConsumeMessages(workers);

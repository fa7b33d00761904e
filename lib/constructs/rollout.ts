import { CustomResource, Duration, Stack } from 'aws-cdk-lib';
import * as events from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import type * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { clusterTag } from '../protocol/conventions';
import { RESOURCE_TYPES, type ResumeRequest, type RolloutProperties } from '../protocol/resources';
import { folders, keys } from '../store/keys';
import type { Cluster } from './machines';
import { allow } from './policy';

export interface RolloutProps {
  readonly cluster: Cluster;
  readonly slots: RolloutProperties['Slots'];
  /** The target groups, that of the internal load balancer first. */
  readonly targetGroupArns: string[];
  readonly launchTemplateIds: string[];
  readonly mastersRole: iam.IRole;
}

/** Brings the masters to their revisions and machines, one at a time, while the deploy waits. */
export class Rollout extends Construct {
  constructor(
    scope: Construct,
    id: string,
    private readonly props: RolloutProps,
  ) {
    super(scope, id);
    const { cluster, slots, targetGroupArns } = props;
    const { store, spec } = cluster;
    const Bucket = store.bucket.bucketName;
    const driver = store.addFunction(this, 'Function', {
      description: `Drives the rollout of the masters of ${spec.name}`,
      handler: 'index.rollOut',
      timeout: Duration.minutes(15),
      memorySize: 512,
    });
    store.addWriter(this);
    this.grant(driver);

    // The schedule takes the rollout over when a call has died or run out of time.
    const event = events.RuleTargetInput.fromObject({ Bucket } satisfies ResumeRequest);
    let previous: Construct = new events.Rule(this, 'Schedule', {
      schedule: events.Schedule.rate(Duration.minutes(1)),
      targets: [new LambdaFunction(driver, { event })],
    });

    for (const index of slots.keys()) {
      const properties: RolloutProperties = {
        Part: String(index),
        Slots: slots,
        Architecture: spec.masters.architecture,
        TargetGroupArns: targetGroupArns,
        DrainSeconds: String(spec.endpoint.drainSeconds),
        BootSeconds: String(spec.seconds.bootTimeout),
        AllowDegraded: String(spec.masters.allowDegradedRoll ?? false),
      };
      const part = new CustomResource(this, `Part${index}`, {
        resourceType: RESOURCE_TYPES.rollout,
        serviceToken: driver.functionArn,
        properties: { Bucket, ...properties },
      });
      part.node.addDependency(previous);
      previous = part;
    }
  }

  private grant(driver: iam.IGrantable): void {
    const { cluster, targetGroupArns, launchTemplateIds, mastersRole } = this.props;
    const stack = Stack.of(this);
    cluster.store.grantObjects(driver, {
      read: [keys.cluster, `${folders.answers}*`, `${folders.boots}masters/*`],
      write: [keys.rollout, keys.rolloutRequest, keys.rolloutHeartbeat, keys.backupOrder],
    });
    allow(driver, ['cloudformation:DescribeStacks'], [stack.stackId]);
    allow(driver, ['autoscaling:DescribeAutoScalingGroups', 'elasticloadbalancing:DescribeTargetHealth'], ['*']);
    allow(driver, ['elasticloadbalancing:RegisterTargets', 'elasticloadbalancing:DeregisterTargets'], targetGroupArns);

    // The groups are matched by tag, because they are created after the rollout.
    allow(
      driver,
      ['autoscaling:UpdateAutoScalingGroup', 'autoscaling:TerminateInstanceInAutoScalingGroup'],
      [stack.formatArn({ service: 'autoscaling', resource: 'autoScalingGroup:*' })],
      { StringEquals: { [`aws:ResourceTag/${clusterTag(cluster.spec.name)}`]: 'owned' } },
    );
    // To change a group's launch template, Auto Scaling demands the rights to launch from that template.
    const templates = launchTemplateIds.map((resourceName) =>
      stack.formatArn({ service: 'ec2', resource: 'launch-template', resourceName }),
    );
    allow(driver, ['ec2:RunInstances'], ['*'], { ArnLike: { 'ec2:LaunchTemplate': templates } });
    allow(driver, ['ec2:CreateTags'], ['*'], { StringEquals: { 'ec2:CreateAction': 'RunInstances' } });
    allow(driver, ['iam:PassRole'], [mastersRole.roleArn], { StringLike: { 'iam:PassedToService': 'ec2.*' } });
  }
}

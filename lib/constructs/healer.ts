import { Duration, Stack } from 'aws-cdk-lib';
import * as events from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { Construct } from 'constructs';
import type { HealRequest, MasterTargets } from '../protocol/resources';
import { keys } from '../store/keys';
import type { Cluster } from './machines';
import { allow } from './policy';

/** Looks at the masters every minute, and replaces one that has been unhealthy for longer than a boot may take. */
export class Healer extends Construct {
  constructor(scope: Construct, id: string, { store, spec }: Cluster, masters: MasterTargets, GroupNames: string[]) {
    super(scope, id);
    const stack = Stack.of(this);
    const healer = store.addFunction(this, 'Function', {
      description: `Replaces a master of ${spec.name} that has long been unhealthy`,
      handler: 'index.heal',
      timeout: Duration.seconds(50),
      memorySize: 256,
    });
    store.addWriter(this);
    store.grantObjects(healer, {
      read: [keys.rollout, keys.healerPause],
      write: [keys.health, keys.healerReplacements],
    });
    const groups = GroupNames.map((name) =>
      stack.formatArn({ service: 'autoscaling', resource: `autoScalingGroup:*:autoScalingGroupName/${name}` }),
    );
    allow(healer, ['autoscaling:SetInstanceHealth'], groups);
    allow(healer, ['autoscaling:DescribeAutoScalingGroups', 'elasticloadbalancing:DescribeTargetHealth'], ['*']);
    allow(healer, ['cloudformation:DescribeStacks'], [stack.stackId]);

    const request: HealRequest = {
      ...masters,
      GroupNames,
      Bucket: store.bucket.bucketName,
      StackId: stack.stackId,
      PatienceSeconds: spec.seconds.bootTimeout,
    };
    new events.Rule(this, 'Schedule', {
      schedule: events.Schedule.rate(Duration.minutes(1)),
      targets: [new LambdaFunction(healer, { event: events.RuleTargetInput.fromObject(request) })],
    });
  }
}

import { Duration } from 'aws-cdk-lib';
import type * as autoscaling from 'aws-cdk-lib/aws-autoscaling';
import * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type * as elb from 'aws-cdk-lib/aws-elasticloadbalancingv2';
import type * as sns from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import { METRIC_NAMESPACE, type MetricName } from '../protocol/resources';
import type { Cluster } from './machines';

export interface MonitoringProps {
  readonly cluster: Cluster;
  readonly groups: readonly autoscaling.CfnAutoScalingGroup[];
  readonly targetGroup: elb.NetworkTargetGroup;
  readonly alarmTopic?: sns.ITopic;
}

const PERIOD = Duration.minutes(5);
/** An alarm needs this many periods, which is longer than a replacement takes. */
const PERIODS = 3;

type Trigger = Pick<cloudwatch.AlarmProps, 'metric' | 'threshold'> & Partial<cloudwatch.AlarmProps>;

/** A control plane's metrics, and the alarms on them. */
export class Monitoring extends Construct {
  constructor(
    scope: Construct,
    id: string,
    private readonly props: MonitoringProps,
  ) {
    super(scope, id);
    if (props.alarmTopic) this.addAlarms(new SnsAction(props.alarmTopic));
  }

  emptySlots(options?: cloudwatch.MathExpressionOptions): cloudwatch.MathExpression {
    const slots = this.props.groups.map((group, index) => {
      const inService = new cloudwatch.Metric({
        namespace: 'AWS/AutoScaling',
        metricName: 'GroupInServiceInstances',
        dimensionsMap: { AutoScalingGroupName: group.ref },
        statistic: cloudwatch.Stats.MAXIMUM,
      });
      return [`slot${index}`, inService.attachTo(this)] as const;
    });
    return new cloudwatch.MathExpression({
      expression: [slots.length, ...slots.map(([name]) => name)].join(' - '),
      usingMetrics: Object.fromEntries(slots),
      label: 'Empty slots',
      period: PERIOD,
      ...options,
    });
  }

  unhealthyTargets(options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    const defaults = { statistic: cloudwatch.Stats.MAXIMUM, period: PERIOD };
    return this.props.targetGroup.metrics.unHealthyHostCount({ ...defaults, ...options });
  }

  /** One that the scheduled jobs publish. */
  own(metricName: MetricName, options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return new cloudwatch.Metric({
      namespace: METRIC_NAMESPACE,
      metricName,
      dimensionsMap: { Store: this.props.cluster.store.bucket.bucketName },
      statistic: metricName === 'CertificateSecondsLeft' ? cloudwatch.Stats.MINIMUM : cloudwatch.Stats.MAXIMUM,
      period: PERIOD,
      ...options,
    }).attachTo(this);
  }

  private addAlarms(action: SnsAction): void {
    const { name, seconds } = this.props.cluster.spec;
    const alarms: Record<string, [string, Trigger]> = {
      EmptySlot: ['a master has no instance', { metric: this.emptySlots(), threshold: 0 }],
      UnhealthyTarget: [
        'an API server is unhealthy',
        // A roll keeps one target or another unhealthy for as long as it takes.
        { metric: this.unhealthyTargets(), threshold: 0, evaluationPeriods: PERIODS + this.props.groups.length },
      ],
      Certificate: [
        'a renewal is overdue',
        {
          metric: this.own('CertificateSecondsLeft'),
          threshold: seconds.certificateLifetime / 2,
          comparisonOperator: cloudwatch.ComparisonOperator.LESS_THAN_THRESHOLD,
        },
      ],
      Backup: ['a backup is overdue', { metric: this.own('BackupAgeSeconds'), threshold: 2 * seconds.backupInterval }],
      EtcdVolume: ['an etcd volume is filling up', { metric: this.own('EtcdVolumeUsedPercent'), threshold: 80 }],
      EtcdQuota: ['etcd is nearing its quota', { metric: this.own('EtcdQuotaUsedPercent'), threshold: 80 }],
    };
    for (const [id, [says, trigger]] of Object.entries(alarms)) {
      const alarm = new cloudwatch.Alarm(this, id, {
        alarmDescription: `${name}: ${says}. Run kubeseed status.`,
        comparisonOperator: cloudwatch.ComparisonOperator.GREATER_THAN_THRESHOLD,
        evaluationPeriods: PERIODS,
        // Missing data means that whatever measures it is broken.
        treatMissingData: cloudwatch.TreatMissingData.BREACHING,
        ...trigger,
      });
      alarm.addAlarmAction(action);
      alarm.addOkAction(action);
    }
  }
}

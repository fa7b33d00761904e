import type { Created } from '../../resource';
import { harmless, labels, used } from '../vocabulary';
import { arn, generatedName, named } from './names';
import { type Context, inPlace, type Providers } from './provider';

interface LogGroup {
  readonly KmsKeyId?: string;
  readonly RetentionInDays?: number;
}

const ALARM = [
  ...['Namespace', 'MetricName', 'Dimensions', 'Statistic', 'Period', 'Metrics', 'TreatMissingData'],
  ...['ComparisonOperator', 'Threshold', 'EvaluationPeriods', 'DatapointsToAlarm'],
  ...['AlarmDescription', 'AlarmActions', 'OKActions'],
];

export const monitoring: Providers = {
  'AWS::CloudWatch::Alarm': {
    properties: {
      ...Object.fromEntries(ALARM.map((name) => [name, harmless('An alarm only tells people, and here none rings.')])),
      Tags: labels,
    },
    create: named('cloudwatch', 'alarm:', 255),
    update: inPlace,
  },

  'AWS::Logs::LogGroup': {
    properties: { RetentionInDays: used, KmsKeyId: used, Tags: labels },
    create(group: LogGroup, context) {
      const ref = generatedName(context, 512);
      return putGroup({ ref, attributes: { Arn: arn('logs', `log-group:${ref}:*`) } }, group, context);
    },
    update: (group: LogGroup, context) => putGroup(context.previous, group, context),
    delete: (_, { stack, previous }) => stack.rehearsal.logs.groups.delete(previous.ref),
  },
};

function putGroup(created: Created, { KmsKeyId, RetentionInDays }: LogGroup, { stack }: Context): Created {
  stack.rehearsal.logs.putGroup(created.ref, { keyArn: KmsKeyId, retentionDays: RetentionInDays });
  return created;
}

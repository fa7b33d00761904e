import { harmless, labels } from '../vocabulary';
import { arn, generatedName, named } from './names';
import { inPlace, type Providers } from './provider';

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
    properties: { RetentionInDays: harmless('No rehearsal lasts a day.'), Tags: labels },
    create(_, context) {
      const ref = generatedName(context, 512);
      return { ref, attributes: { Arn: arn('logs', `log-group:${ref}:*`) } };
    },
    update: inPlace,
  },
};

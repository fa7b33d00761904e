import { Duration } from 'aws-cdk-lib';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { controlPlane, newStack, propertiesOf } from '../support/stacks';

test('one topic gets six alarms, for which silence is a breach', () => {
  expect(propertiesOf(controlPlane(), 'AWS::CloudWatch::Alarm')).toEqual([]);
  const stack = newStack();
  const alarms = propertiesOf(controlPlane({ alarmTopic: new Topic(stack, 'Pager') }, stack), 'AWS::CloudWatch::Alarm');
  expect(alarms).toMatchObject(
    Array(6).fill({ AlarmActions: [{ Ref: expect.stringMatching(/^Pager/) }], TreatMissingData: 'breaching' }),
  );
  expect(
    alarms.map((one) => `${one.MetricName ?? one.Metrics[0].Expression} ${one.ComparisonOperator} ${one.Threshold}`),
  ).toEqual([
    '3 - slot0 - slot1 - slot2 GreaterThanThreshold 0',
    'UnHealthyHostCount GreaterThanThreshold 0',
    'CertificateSecondsLeft LessThanThreshold 15768000',
    'BackupAgeSeconds GreaterThanThreshold 7200',
    'EtcdVolumeUsedPercent GreaterThanThreshold 80',
    'EtcdQuotaUsedPercent GreaterThanThreshold 80',
  ]);
});

test('each metric takes the usual options', () => {
  const cluster = controlPlane();
  const period = Duration.hours(1);
  const names = [
    'EmptySlots',
    'UnhealthyTargets',
    'CertificateSecondsLeft',
    'BackupAge',
    'EtcdVolumeUsage',
    'EtcdQuotaUsage',
  ];
  expect(names.map((name) => cluster[`metric${name}`]({ period }).period)).toEqual(Array(6).fill(period));
});

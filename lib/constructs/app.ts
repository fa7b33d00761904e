import { App, Duration, Stack } from 'aws-cdk-lib';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { dirname } from 'node:path';
import { checkClusterFile } from '../checks';
import { stackNameOf } from '../protocol/conventions';
import { mapDurations } from '../spec/durations';
import { formatFinding } from '../spec/findings';
import { ControlPlane } from './control-plane';
import { ConfigurationError } from './findings';
import { unprotectOnRollback } from './unprotect-on-rollback';
import { WorkerGroup } from './worker-group';

/** Adds the stacks that `cluster.yaml`, or the file in the `config` context, describes. */
export function addCluster(app: App): void {
  const file = String(app.node.tryGetContext('config') ?? 'cluster.yaml');
  // The construct would refuse it too, but only here are the lines and columns known.
  const { plan, findings } = checkClusterFile(file);
  if (!plan) throw new ConfigurationError(findings.map((one) => formatFinding(one, one.at)).join('\n'));

  const { given, name, seconds } = plan.spec;
  const { workers = [], alarmTopicArn, terminationProtection = true, ...options } = given;
  // CloudFormation refuses a stack's tag with an empty value. The resources get it from the constructs.
  const tags = Object.fromEntries(Object.entries(given.tags ?? {}).filter(([, value]) => value !== ''));
  const shared = { terminationProtection, tags };
  const id = stackNameOf(name);
  const stack = new Stack(app, id, { description: `The Kubernetes cluster ${name}`, ...shared });
  const controlPlane = new ControlPlane(stack, 'Cluster', {
    ...options,
    ...mapDurations((key) => Duration.seconds(seconds[key])),
    alarmTopic: alarmTopicArn ? Topic.fromTopicArn(stack, 'Alarms', alarmTopicArn) : undefined,
    baseDirectory: dirname(file),
  });
  unprotectOnRollback(stack, controlPlane);
  if (workers.length === 0) return;

  // In a stack of their own, workers that fail do not roll the masters back.
  const description = `The workers of the Kubernetes cluster ${name}`;
  const second = new Stack(app, `${id}-workers`, { description, ...shared });
  for (const group of workers) new WorkerGroup(second, group.name, { ...group, controlPlane });
  unprotectOnRollback(second, controlPlane);
}

export function runApp(): void {
  // Exports keep the control plane from being deleted under its workers.
  const app = new App({ context: { '@aws-cdk/core:defaultCrossStackReferences': 'strong' } });
  try {
    addCluster(app);
  } catch (error) {
    if (!(error instanceof ConfigurationError)) throw error;
    console.error(error.message);
    process.exit(1);
  }
  app.synth();
}

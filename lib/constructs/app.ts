import { App, Duration, Stack } from 'aws-cdk-lib';
import { dirname } from 'node:path';
import { checkClusterFile } from '../checks';
import { formatFinding } from '../spec/findings';
import { ControlPlane } from './control-plane';
import { ConfigurationError } from './findings';
import { WorkerGroup } from './worker-group';

/** Adds the stacks that `cluster.yaml`, or the file in the `config` context, describes. */
export function addCluster(app: App): void {
  const file = String(app.node.tryGetContext('config') ?? 'cluster.yaml');
  // The construct would refuse it too, but only here are the lines and columns known.
  const { plan, findings } = checkClusterFile(file);
  if (!plan) throw new ConfigurationError(findings.map((one) => formatFinding(one, one.at)).join('\n'));

  const { given, name, bootSeconds } = plan.spec;
  const { workers = [], ...options } = given;
  const id = `kubeseed-${name.replaceAll('.', '-')}`;
  const stack = new Stack(app, id, { description: `The Kubernetes cluster ${name}` });
  const controlPlane = new ControlPlane(stack, 'Cluster', {
    ...options,
    bootTimeout: Duration.seconds(bootSeconds),
    baseDirectory: dirname(file),
  });
  if (workers.length === 0) return;

  // In a stack of their own, workers that fail do not roll the masters back.
  const second = new Stack(app, `${id}-workers`, { description: `The workers of the Kubernetes cluster ${name}` });
  for (const group of workers) new WorkerGroup(second, group.name, { ...group, controlPlane });
}

export function runApp(): void {
  const app = new App();
  try {
    addCluster(app);
  } catch (error) {
    if (!(error instanceof ConfigurationError)) throw error;
    console.error(error.message);
    process.exit(1);
  }
  app.synth();
}

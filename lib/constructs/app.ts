import { App, Duration, Stack } from 'aws-cdk-lib';
import { dirname } from 'node:path';
import { checkClusterFile } from '../checks';
import { formatFinding } from '../spec/findings';
import { ControlPlane } from './control-plane';
import { ConfigurationError } from './findings';

/** Adds the stack that `cluster.yaml`, or the file in the `config` context, describes. */
export function addCluster(app: App): Stack {
  const file = String(app.node.tryGetContext('config') ?? 'cluster.yaml');
  // The construct would refuse it too, but only here are the lines and columns known.
  const { plan, findings } = checkClusterFile(file);
  if (!plan) throw new ConfigurationError(findings.map((one) => formatFinding(one, one.at)).join('\n'));

  const { given, name, bootSeconds } = plan.spec;
  const stack = new Stack(app, `kubeseed-${name.replaceAll('.', '-')}`, {
    description: `The Kubernetes cluster ${name}`,
  });
  new ControlPlane(stack, 'Cluster', {
    ...given,
    bootTimeout: Duration.seconds(bootSeconds),
    baseDirectory: dirname(file),
  });
  return stack;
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

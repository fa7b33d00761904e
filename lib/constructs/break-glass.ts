import { Duration, Stack } from 'aws-cdk-lib';
import type * as iam from 'aws-cdk-lib/aws-iam';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import { keys } from '../store/keys';
import type { Cluster } from './machines';
import { allow } from './policy';

/** Signs an admin's certificate for whoever may invoke it, so that nobody has to read the CA's key for that. */
export class BreakGlass extends Construct {
  private readonly signer: lambda.Function;

  constructor(
    scope: Construct,
    id: string,
    private readonly cluster: Cluster,
  ) {
    super(scope, id);
    const { store, spec } = cluster;
    this.signer = store.addFunction(this, 'Function', {
      description: `Whoever may invoke this is cluster-admin of ${spec.name}`,
      handler: 'index.breakGlass',
      timeout: Duration.seconds(30),
      memorySize: 256,
      environment: { BUCKET: store.bucket.bucketName },
    });
    store.grantObjects(this.signer, { read: [keys.keyring, keys.authority('cluster', '*')] });
  }

  get functionName(): string {
    return this.signer.functionName;
  }

  grant(grantee: iam.IGrantable): void {
    allow(grantee, ['lambda:InvokeFunction'], [this.signer.functionArn]);
    // The command has to find the cluster first.
    allow(grantee, ['cloudformation:ListStackResources'], [Stack.of(this).stackId]);
    this.cluster.store.grantObjects(grantee, { read: [keys.cluster] });
  }
}

import { AspectPriority, Aspects, CfnOutput, Stack } from 'aws-cdk-lib';
import type { Construct, IConstruct } from 'constructs';
import { PORTS } from '../protocol/conventions';

export interface Access {
  readonly name: string;
  /** The public endpoint, if there is one. */
  readonly server: string;
  readonly certificateAuthorityData: string;
  /** Absent where IAM login is off. */
  readonly adminRoleArn?: string;
  readonly bucketName: string;
  readonly masterGroupName: string;
}

/** Stack outputs that say how to connect. */
export function addOutputs(scope: Construct, access: Access): void {
  const { name, server, adminRoleArn } = access;
  const { region } = Stack.of(scope);
  const outputs: CfnOutput[] = [];
  const output = (id: string, description: string, value?: string) =>
    value && outputs.push(new AccessOutput(scope, id, { description, value }));

  const tokenArguments = `--region,${region},eks,get-token,--cluster-name,${name},--role-arn,${adminRoleArn}`;
  const configure = [
    `set-cluster ${name} --server=${server}`,
    `set clusters.${name}.certificate-authority-data ${access.certificateAuthorityData}`,
    adminRoleArn &&
      `set-credentials ${name} --exec-api-version=client.authentication.k8s.io/v1beta1 --exec-command=aws --exec-arg=${tokenArguments}`,
    `set-context ${name} --cluster=${name} --user=${name}`,
    `use-context ${name}`,
  ].flatMap((command) => (command ? `kubectl config ${command}` : []));

  const instance =
    `aws autoscaling describe-auto-scaling-groups --region ${region} --auto-scaling-group-names ${access.masterGroupName} ` +
    "--query 'AutoScalingGroups[0].Instances[0].InstanceId' --output text";
  const tunnel =
    `aws ssm start-session --region ${region} --target "$(${instance})" --document-name AWS-StartPortForwardingSession ` +
    `--parameters portNumber=${PORTS.apiServer},localPortNumber=${PORTS.apiServer}`;

  output('Server', 'The Kubernetes API', server);
  output('ConfigureKubectl', 'Run this to add the cluster to your kubeconfig', configure.join(' && '));
  output(
    'OpenTunnel',
    `From outside the VPC, run this and pass --server=https://127.0.0.1:${PORTS.apiServer} to kubectl`,
    tunnel,
  );
  output('AdminRoleArn', 'The IAM role that is mapped to cluster-admin', adminRoleArn);
  output('StoreBucket', "The bucket that holds the cluster's keys and revisions", access.bucketName);

  // The plain names are added once the app is complete, since the user may yet add an output of the same name, or
  // another cluster.
  const visit = (node: IConstruct) => node === scope && addPlainNames(scope, outputs);
  Aspects.of(scope).add({ visit }, { priority: AspectPriority.MUTATING });
}

class AccessOutput extends CfnOutput {}

/** Repeats each output without the CDK's prefix and hash, where the stack has one cluster and the name is free. */
function addPlainNames(scope: Construct, outputs: CfnOutput[]): void {
  const stack = Stack.of(scope);
  const all = stack.node
    .findAll()
    .filter((one) => one instanceof CfnOutput)
    .filter((one) => one.stack === stack);
  if (all.some((one) => one instanceof AccessOutput && !outputs.includes(one))) return;
  const taken = all.map(({ logicalId }): unknown => stack.resolve(logicalId));
  for (const output of outputs.filter(({ node }) => !taken.includes(node.id))) {
    const { node, description } = output;
    const value = output.value as string;
    new CfnOutput(scope, `Plain${node.id}`, { description, value }).overrideLogicalId(node.id);
  }
}

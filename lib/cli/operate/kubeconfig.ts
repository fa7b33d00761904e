import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { X509Certificate } from 'node:crypto';
import { generateKey, publicKeyOf } from '../../pki/keys';
import type { BreakGlassRequest } from '../../protocol/resources';
import { selectMappings, selectStrings } from '../../spec/data';
import { Failure } from '../failure';
import { KubeconfigFile } from '../kubeconfig-file';
import { timeText } from '../table';
import type { Deployment } from './deployment';

interface Options {
  readonly kubeconfig?: string;
  readonly roleArn?: string;
  readonly breakGlass?: boolean;
  readonly direct?: boolean;
  readonly port: number;
}

const base64 = (text: string) => Buffer.from(text).toString('base64');

export async function kubeconfig(deployment: Deployment, options: Options): Promise<void> {
  const { record, settings, stack } = deployment;
  const file = new KubeconfigFile(options.kubeconfig);
  // Two clusters of one name in two regions or accounts must not take each other's entry.
  const cluster = [record.name, settings.region, record.targetGroupArn.split(':')[4]].join('.');
  const name = options.breakGlass ? `${cluster}.break-glass` : cluster;
  const server = record.publicEndpoint ?? (options.direct ? record.endpoint : undefined);

  const user = options.breakGlass
    ? await certificateUser(deployment)
    : iamUser(deployment, options.roleArn, file.get('user', name));
  file.set('cluster', cluster, {
    ...file.get('cluster', cluster),
    server: server ?? `https://127.0.0.1:${options.port}`,
    'certificate-authority-data': record.certificateAuthorityData,
  });
  file.set('user', name, user);
  file.set('context', name, { ...file.get('context', name), cluster, user: name });
  file.save(name);

  console.log(`${name} is the current context of ${file.path}.`);
  if (server) return;
  const profile = settings.profile ? ` --profile ${settings.profile}` : '';
  const command = `kubeseed tunnel --stack ${stack} --cluster ${record.name} --region ${settings.region}${profile}`;
  console.log(`The endpoint is private. Keep this running while you use it:\n  ${command} --port ${options.port}`);
}

/** The kubeconfig's user for IAM login. A profile or role that is not given stays as the entry had it. */
function iamUser({ record, settings }: Deployment, roleArn: string | undefined, earlier: object | undefined): object {
  if (!record.adminRoleArn)
    throw new Failure(`${record.name} has a token webhook in place of IAM login. Use its tokens, or --break-glass.`);
  const earlierArgs = selectStrings(earlier, 'exec.args.*');
  const earlierRole = earlierArgs.includes('--role-arn') ? earlierArgs[earlierArgs.indexOf('--role-arn') + 1] : 'none';
  const role = roleArn ?? (earlierArgs.length > 0 ? earlierRole : record.adminRoleArn);

  const { region, profile } = settings;
  const env = selectMappings(earlier, 'exec.env.*').filter(({ name }) => !profile || name !== 'AWS_PROFILE');
  const args = ['--region', region, 'eks', 'get-token', '--output', 'json', '--cluster-name', record.name];
  return {
    exec: {
      apiVersion: 'client.authentication.k8s.io/v1beta1',
      command: 'aws',
      args: role === 'none' ? args : [...args, '--role-arn', role],
      env: profile ? [...env, { name: 'AWS_PROFILE', value: profile }] : env,
    },
  };
}

/** The kubeconfig's user for break-glass. Its key is made here, and never leaves this machine. */
async function certificateUser({ record, settings }: Deployment): Promise<object> {
  const key = generateKey('ecdsa');
  const request: BreakGlassRequest = { publicKey: publicKeyOf(key) };
  const { Payload, FunctionError } = await new LambdaClient(settings).send(
    new InvokeCommand({ FunctionName: record.breakGlassFunction, Payload: JSON.stringify(request) }),
  );
  const answer: unknown = JSON.parse(Payload?.transformToString() ?? 'null');
  if (FunctionError || typeof answer !== 'string')
    throw new Failure(`No certificate was issued: ${selectStrings(answer, 'errorMessage').join()}`);
  console.log(`You are cluster-admin until ${timeText(new X509Certificate(answer).validTo)}.`);
  return { 'client-certificate-data': base64(answer), 'client-key-data': base64(key) };
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PORTS } from '../../protocol/conventions';
import { Failure } from '../failure';
import type { Deployment } from './deployment';

/** Session Manager's protocol lives in a plugin of the AWS CLI, so this only chooses the master and runs that. */
export async function tunnel(deployment: Deployment, { port }: { port: number }): Promise<void> {
  const running = (await deployment.masters()).filter(({ instance }) => instance);
  const master = running.find(({ healthy }) => healthy) ?? running[0];
  if (!master?.instance) throw new Failure('No master has an instance. See kubeseed status.');

  const { region, profile } = deployment.settings;
  const args = [
    ...['ssm', 'start-session', `--region=${region}`, ...(profile ? [`--profile=${profile}`] : [])],
    `--target=${master.instance}`,
    '--document-name=AWS-StartPortForwardingSession',
    `--parameters=portNumber=${PORTS.apiServer},localPortNumber=${port}`,
  ];
  console.error(`Forwarding 127.0.0.1:${port} to ${master.slot}. Ctrl-C ends it.`);
  // Ctrl-C reaches the child too, which closes the session.
  process.on('SIGINT', () => undefined);
  const [code] = (await once(spawn('aws', args, { stdio: 'inherit' }), 'exit').catch(() => {
    throw new Failure('The tunnel needs the AWS CLI and its Session Manager plugin. Install them.');
  })) as [number | null];
  if (code) throw new Failure();
}

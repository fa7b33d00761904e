import { readFileSync } from 'node:fs';
import type { AgentConfig } from '../plan/agent-config';
import { LOCAL_API, PATHS } from '../plan/conventions';
import { endpointOf, instanceCredentials } from './aws';
import { call, mutualTls } from './http';
import { iamToken } from './iam-token';
import { fact, run } from './node';
import { blame } from './pod-logs';
import { signalFailure, signalSuccess } from './signal';
import { blockingStep, step } from './steps';
import { joinTargetGroups } from './targets';

/** Finishes the boot and reports it. Past the deadline it reports failure, and keeps trying. */
export async function ready(config: AgentConfig): Promise<void> {
  const deadline = setTimeout(() => void reportFailure(), Math.max(0, Number(fact('DEADLINE')) * 1000 - Date.now()));
  const { admin, objects, login, controllers = [] } = config;

  await step('api-server', () =>
    call(`${LOCAL_API}/readyz`, mutualTls(admin)).catch((error: unknown) => blame('kube-apiserver', error)),
  );
  if (objects) await step('objects', () => apply(objects));
  if (login) await step('login', () => logIn(login.clusterId, admin.authority));
  await step('controllers', () => Promise.all(controllers.map(expectHealthy)));
  await step('node', () => labelNode(config));
  if (config.targets) await step('target', () => joinTargetGroups(config));

  clearTimeout(deadline);
  console.log('kubeseed: the node is ready');
  await step('signal', signalSuccess);
}

async function reportFailure(): Promise<void> {
  const { name = 'boot', reason = 'it has not finished' } = blockingStep() ?? {};
  console.log(`kubeseed: BOOT FAILED at step ${name}: ${reason}`);
  await signalFailure(name, reason);
}

function apply(manifest: string): Promise<string> {
  const options = ['--server-side', '--force-conflicts', '--field-manager=kubeseed', '--validate=false'];
  const access = [`--kubeconfig=${PATHS.adminKubeconfig}`, '--cache-dir=/run/kubeseed/kubectl'];
  return run('/usr/local/bin/kubectl', ...access, 'apply', ...options, `--filename=${manifest}`);
}

/** Sends a token of the instance's own role through the API server, the authenticator and STS. */
async function logIn(clusterId: string, authority: string): Promise<void> {
  const sts = { endpoint: endpointOf('sts'), region: fact('REGION') };
  const token = await iamToken(clusterId, sts, await instanceCredentials()());
  await call(
    `${LOCAL_API}/apis/authentication.k8s.io/v1/selfsubjectreviews`,
    { method: 'POST', ca: readFileSync(authority), headers: { authorization: `Bearer ${token}` } },
    { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' },
  ).catch((error: unknown) => blame('aws-iam-authenticator', error));
}

function expectHealthy({ name, port }: { name: string; port: number }): Promise<string> {
  // A controller signs its own certificate, and this request carries nothing to protect.
  return call(`https://127.0.0.1:${port}/healthz`, { rejectUnauthorized: false }).catch((error: unknown) =>
    blame(name, error),
  );
}

/** A kubelet may not give itself a role. This also waits until it has registered. */
function labelNode({ admin, nodeLabels }: AgentConfig): Promise<string> {
  return call(
    `${LOCAL_API}/api/v1/nodes/${fact('INSTANCE_ID')}`,
    { ...mutualTls(admin), method: 'PATCH', headers: { 'content-type': 'application/merge-patch+json' } },
    { metadata: { labels: Object.fromEntries(nodeLabels.map((label) => [label, ''])) } },
  );
}

import { existsSync, writeFileSync } from 'node:fs';
import type { AgentConfig, ApiAccess } from '../plan/agent-config';
import { kubernetes, ownNode } from './api';
import { recordBoot } from './boot-record';
import { call } from './http';
import { fact, run, RUN_FOLDER } from './node';
import { apply } from './objects';
import { blame } from './pod-logs';
import { signalFailure, signalSuccess } from './signal';
import { step, stepsSoFar } from './steps';
import { expectTraffic, joinTargetGroups } from './targets';

const BOOTED = `${RUN_FOLDER}/booted`;

/** Finishes the boot and reports it. Past the deadline it reports failure, and keeps trying. */
export async function ready(config: AgentConfig): Promise<void> {
  // A restore runs it again, and that is no boot.
  if (existsSync(BOOTED)) return settle(config);
  const { kind } = config;
  const timeLeft = Math.max(0, Number(fact('DEADLINE')) * 1000 - Date.now());
  // For an instance that is gone before its boot has an outcome.
  const interim = setTimeout(() => void recordBoot(kind, 'booting'), Math.min(timeLeft / 2, 10_000));
  const deadline = setTimeout(() => void reportFailure(kind), timeLeft);

  await settle(config);
  clearTimeout(deadline);
  clearTimeout(interim);
  console.log('kubeseed: the node is ready');
  await Promise.all([recordBoot(kind, 'ready'), step('signal', signalSuccess)]);
  writeFileSync(BOOTED, '');
}

async function settle(config: AgentConfig): Promise<void> {
  const { api, etcd, objects, addons, login, controllers, targets } = config;
  // /readyz includes this node's own etcd member, which answers only with quorum.
  if (etcd)
    await step('api-server', () =>
      kubernetes(api, '/readyz').catch((error: unknown) => blame('kube-apiserver', error)),
    );
  if (objects) await step('objects', () => apply(objects));
  // Not a step: an add-on that cannot be applied must not keep a master from coming back.
  if (addons) await run('systemctl', '--no-block', 'start', 'kubeseed-sync.service');
  if (login)
    await step('login', () => logIn({ server: api.server, authority: api.authority, clusterId: login.clusterId }));
  if (controllers) await step('controllers', () => Promise.all(controllers.map(expectHealthy)));
  await step('node', () => expectNode(config));
  if (targets) await step('target', () => joinTargetGroups(targets).then(() => expectTraffic(targets)));
}

async function reportFailure(kind: string): Promise<void> {
  const { name = 'node', reason = 'it has not finished' } = stepsSoFar().find(({ ended }) => !ended) ?? {};
  console.log(`kubeseed: BOOT FAILED at step ${name}: ${reason}`);
  // First, because the signal starts the rollback that ends this instance.
  await recordBoot(kind, 'failed', { step: name, reason });
  await signalFailure(name, reason);
}

/** Sends a token of the instance's own role through the API server, the authenticator and STS. */
async function logIn(access: ApiAccess): Promise<void> {
  const review = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
  await kubernetes(access, `/apis/${review.apiVersion}/selfsubjectreviews`, 'POST', review).catch((error: unknown) =>
    blame('aws-iam-authenticator', error),
  );
}

function expectHealthy({ name, port }: { name: string; port: number }): Promise<string> {
  // A controller signs its own certificate, and this request carries nothing to protect.
  return call(`https://127.0.0.1:${port}/healthz`, { rejectUnauthorized: false }).catch((error: unknown) =>
    blame(name, error),
  );
}

interface NodeStatus {
  readonly status: { readonly conditions?: { type: string; status: string; message: string }[] };
}

async function expectNode({ api, roleLabel, awaitsNetwork }: AgentConfig): Promise<void> {
  const { status } = await kubernetes<NodeStatus>(api, ownNode());
  if (roleLabel) await kubernetes(api, ownNode(), 'PATCH', { metadata: { labels: { [roleLabel]: '' } } });
  const condition = status.conditions?.find(({ type }) => type === 'Ready');
  if (awaitsNetwork && condition?.status !== 'True')
    throw new Error(`the Node is not Ready: ${condition?.message ?? ''}`);
}

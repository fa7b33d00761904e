import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentConfig, ApiAccess } from '../protocol/agent-config';
import { TRUST_ANNOTATION } from '../protocol/keyring';
import { folderOf } from '../store/keys';
import { kubernetes, ownNode } from './api';
import { trustedGenerations } from './authorities';
import { type Failure, recordBoot } from './boot-record';
import { firstCrashLoop } from './crash-loops';
import { call } from './http';
import { blame } from './last-words';
import { fact, REPORTED, run, RUN_FOLDER } from './node';
import { apply } from './objects';
import { signalFailure, signalSuccess } from './signal';
import { step, stepsSoFar } from './steps';
import { expectTraffic, joinTargetGroups } from './targets';

const OUR_UNITS = /^(kubeseed-|(kubelet|etcd|containerd)\.)/;
const BOOTED = `${RUN_FOLDER}/booted`;

/** Finishes the boot and reports it. At the deadline, or on a crash loop, it reports failure and keeps trying. */
export async function ready(config: AgentConfig): Promise<void> {
  // A restore restarts this unit, and that must not be reported as a boot.
  if (existsSync(BOOTED)) return settle(config);
  const folder = folderOf(config);
  const timeLeft = Math.max(0, Number(fact('DEADLINE')) * 1000 - Date.now());
  // An interim record shows how far the boot got, in case the instance is gone before the boot has an outcome.
  const interim = setTimeout(() => void recordBoot(folder, 'booting'), Math.min(timeLeft / 2, 10_000));

  const settled = settle(config).then(() => takeTraffic(config));
  const failure = await firstFailure(config, settled, timeLeft);
  clearTimeout(interim);
  writeFileSync(REPORTED, '');
  if (failure) await reportFailure(config, failure);

  await settled;
  console.log('kubeseed: the node is ready');
  await Promise.all([recordBoot(folder, 'ready'), step('signal', signalSuccess)]);
  writeFileSync(BOOTED, '');
}

/**
 * Waits for the work, and gives back why it has stalled or which component keeps crashing. It is undefined if the work
 * ends in time.
 */
export function firstFailure(config: AgentConfig, work: Promise<void>, ms: number): Promise<Failure | undefined> {
  const watch = new AbortController();
  return Promise.race([
    work.then(() => undefined),
    sleep(ms, undefined, { signal: watch.signal }).then(whatStalls),
    firstCrashLoop(config, watch.signal),
  ]).finally(() => watch.abort());
}

/** Waits until everything on this node works. */
export async function settle(config: AgentConfig): Promise<void> {
  const { api, etcd, objects, login, controllers } = config;
  // /readyz includes this node's own etcd member, which answers only with quorum.
  if (etcd)
    await step('api-server', () =>
      kubernetes(api, '/readyz').catch((error: unknown) => blame('kube-apiserver', error)),
    );
  if (objects) await step('objects', () => apply(objects));
  if (login)
    await step('login', () => logIn({ server: api.server, authority: api.authority, clusterId: login.clusterId }));
  if (controllers) await step('controllers', () => Promise.all(controllers.map(expectHealthy)));
  await step('node', () => expectNode(config));
}

async function takeTraffic({ targets, isHeldAtLaunch }: AgentConfig): Promise<void> {
  if (targets) await step('target', () => joinTargetGroups(targets).then(() => expectTraffic(targets)));
  if (isHeldAtLaunch) await step('launch', async () => (await import('./scaling-group.js')).enterService());
}

/**
 * Names the first step that has not ended. It adds any unit of the user's that is still starting, since that may be
 * what holds the step up.
 */
async function whatStalls(): Promise<Failure> {
  const { name = 'node', reason = 'it has not finished' } = stepsSoFar().find(({ ended }) => !ended) ?? {};
  const jobs = await run('systemctl', 'list-jobs', '--no-legend').catch(() => '');
  const starting = jobs.match(/\S+(?= +start +running$)/gm)?.filter((unit) => !OUR_UNITS.test(unit)) ?? [];
  const note = starting.length > 0 ? `systemd is still starting ${starting.join(', ')}; ` : '';
  return { step: name, reason: note + reason };
}

async function reportFailure(config: AgentConfig, failure: Failure): Promise<void> {
  console.log(`kubeseed: BOOT FAILED at step ${failure.step}: ${failure.reason}`);
  // The record is written first, because the signal starts the rollback that ends this instance.
  await recordBoot(folderOf(config), 'failed', failure);
  await signalFailure(failure.step, failure.reason);
  if (!config.isHeldAtLaunch) return;
  // If this fails too, the hook abandons the launch when its time is up.
  const { abandonLaunch } = await import('./scaling-group.js');
  await abandonLaunch().catch((error: unknown) =>
    console.log(`kubeseed: Auto Scaling has not been told: ${String(error)}`),
  );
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

async function expectNode({ kind, api, roleLabel, awaitsNetwork }: AgentConfig): Promise<void> {
  const { status } = await kubernetes<NodeStatus>(api, ownNode());
  if (roleLabel) await kubernetes(api, ownNode(), 'PATCH', { metadata: { labels: { [roleLabel]: '' } } });
  const generation = kind === 'workers' ? Math.max(...trustedGenerations(api.authority)) : 1;
  if (generation > 1)
    await kubernetes(api, ownNode(), 'PATCH', {
      metadata: { annotations: { [TRUST_ANNOTATION]: String(generation) } },
    });
  const condition = status.conditions?.find(({ type }) => type === 'Ready');
  if (awaitsNetwork && condition?.status !== 'True')
    throw new Error(`the Node is not Ready: ${condition?.message ?? ''}`);
}

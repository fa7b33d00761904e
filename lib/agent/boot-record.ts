import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from '../aws/errors';
import { keys } from '../store/keys';
import type { BootRecord } from '../store/records';
import { putJson } from '../store/store';
import { podLog, unitLog } from './logs';
import { fact, installedRevision, RUN_FOLDER } from './node';
import { type Step, stepsSoFar } from './steps';

const PATIENCE_MS = 10_000;
const LOG_LINES = 20;

/** The static pod or the unit that a step is waiting for. */
const PODS: Partial<Record<Step, string>> = { 'api-server': 'kube-apiserver', login: 'aws-iam-authenticator' };
const UNITS: Partial<Record<Step, string>> = { volume: 'etcd', member: 'etcd', etcd: 'etcd', images: 'containerd' };

export interface Failure {
  readonly step: Step;
  readonly reason: string;
  /** The log that shows the failure, if that is not the log of the program that the step waits for. */
  readonly log?: string;
}

let writing = Promise.resolve();

/** Writes this boot's steps and outcome to the store. A store that is down holds the boot up only briefly. */
export function recordBoot(folder: string, outcome: BootRecord['outcome'], failure?: Failure) {
  // The writes go one after another, so that an earlier outcome cannot overwrite a later one.
  writing = writing
    .then(() => write(folder, outcome, failure))
    .catch((error: unknown) => console.log(`kubeseed: the boot is not recorded: ${describe(error)}`));
  return Promise.race([writing, sleep(PATIENCE_MS, undefined, { ref: false })]);
}

async function write(folder: string, outcome: BootRecord['outcome'], failure?: Failure) {
  const [began, opened] = ['started', 'open'].map((name) => statSync(`${RUN_FOLDER}/${name}`).mtimeMs);
  const since = (time = 0) => Math.round((time - (began ?? 0)) / 100) / 10;
  const steps = [{ name: 'seed', began, ended: opened }, ...stepsSoFar()];
  const record: BootRecord = {
    instance: fact('INSTANCE_ID'),
    revision: installedRevision(),
    started: Number(fact('STARTED')),
    outcome,
    steps: steps.map((one) => ({ name: one.name, began: since(one.began), ended: one.ended && since(one.ended) })),
    failure: failure && { ...failure, log: lastLines(failure.log ?? (await logOf(failure))) },
  };
  const { openStore } = await import('./store.js');
  await putJson(openStore(), keys.boot(folder, fact('STARTED'), record.instance), record);
}

async function logOf({ step, reason }: Failure): Promise<string> {
  const pod = step === 'controllers' ? reason.replace(/:.*/s, '') : PODS[step];
  // If a pod has no log, kubelet knows why.
  return (pod && podLog(pod)) || unitLog(UNITS[step] ?? 'kubelet', LOG_LINES);
}

function lastLines(log: string): string[] {
  // The authenticator's errors can quote a signed URL, which is a token.
  const lines = log
    .replace(/(X-Amz-[\w-]+=)[^&\s"]+/g, '$1…')
    .trimEnd()
    .split('\n');
  return lines.slice(-LOG_LINES).map((line) => line.slice(0, 500));
}

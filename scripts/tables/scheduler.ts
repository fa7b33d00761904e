/** What kube-scheduler can tell with no cluster: its plugins, and the feature gates that all components share. */
import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Gate } from '../../lib/checks/releases/tables';
import { run, stop, until } from '../../lib/rehearsal/processes';
import { sealedWorkspace } from '../../lib/rehearsal/seal';
import { selectStrings } from '../../lib/spec/data';
import { parseYaml } from '../../lib/spec/yaml';
import { ask } from './ask';

const OFFLINE = ['--master=http://127.0.0.1:1', '--authentication-skip-lookup'];
const EVERY_GATE = '--feature-gates=AllAlpha=true,AllBeta=true';

/** It sets everything up, writes its configuration, and exits. */
const dryRun = (scheduler: string, out: string, ...args: string[]) =>
  ask(scheduler, ...OFFLINE, '--secure-port=0', `--write-config-to=${out}`, ...args);

/** Help hides the gates that are stable or deprecated. A running component's metrics list them all. */
export async function featureGates(scheduler: string): Promise<Record<string, Gate>> {
  const server = spawn(scheduler, [...OFFLINE, '--authorization-always-allow-paths=/metrics'], { stdio: 'ignore' });
  const metrics = await until('metrics', () => run(['curl', '-fsk', 'https://127.0.0.1:10259/metrics']), 30).finally(
    () => stop(server),
  );

  const gates: Record<string, Gate> = {};
  const rows = metrics.matchAll(/^kubernetes_feature_enabled\{name="(\w+)",stage="(\w*)"\} (\d)/gm);
  for (const [, name = '', stage, enabled] of rows) {
    const on = enabled === '1';
    const answer = await dryRun(scheduler, '/dev/null', `--feature-gates=${name}=${!on}`);
    gates[name] = {
      on,
      stage: stage === 'ALPHA' || stage === 'BETA' ? stage : undefined,
      locked: answer.includes('feature is locked') || undefined,
    };
  }
  return gates;
}

/** Each plugin is in the default profile once every gate is on. Which of `points` it serves is found by trying. */
export async function schedulerPlugins(scheduler: string, points: string[]): Promise<Record<string, string[]>> {
  const file = join(sealedWorkspace(), 'scheduler.yaml');
  await dryRun(scheduler, file, EVERY_GATE);
  const { values } = parseYaml(readFileSync(file, 'utf8'));

  const plugins: Record<string, string[]> = {};
  for (const name of selectStrings(values, '*.profiles.*.plugins.multiPoint.enabled.*.name').sort()) {
    plugins[name] = [];
    for (const point of points) {
      const profiles = [{ plugins: { [point]: { enabled: [{ name }] } } }];
      const header = { apiVersion: 'kubescheduler.config.k8s.io/v1', kind: 'KubeSchedulerConfiguration' };
      writeFileSync(file, JSON.stringify({ ...header, profiles }));
      const answer = await dryRun(scheduler, '/dev/null', EVERY_GATE, `--config=${file}`);
      if (!answer.includes('does not extend')) plugins[name].push(point);
    }
  }
  return plugins;
}

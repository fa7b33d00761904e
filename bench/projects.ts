import { App } from 'aws-cdk-lib';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { FileOptions } from '../lib';
import { addCluster } from '../lib/constructs/app';
import type { Rehearsal } from '../lib/rehearsal/rehearsal';
import { stringifyYaml } from '../lib/spec/yaml';

export const FILES_FOLDER = '/opt/bench';

/** About 300 bytes each, all different, in 20 folders. */
export function smallFiles(count: number): FileOptions[] {
  return Array.from({ length: count }, (_, n) => ({
    path: `${FILES_FOLDER}/${n % 20}/${n}.conf`,
    content: `setting = ${n}\n`.repeat(20),
  }));
}

export function clusterFile(folder: string, options: object): string {
  const file = join(mkdtempSync(join(folder, 'project-')), 'cluster.yaml');
  writeFileSync(file, stringifyYaml([{ name: 'bench', kubernetesVersion: '1.36.3', ...options }]));
  return file;
}

/** The assembly of a cluster that boots in the rehearsal, without the kube-proxy that no pod would use. */
export function synthesizeFor({ folder, tools }: Rehearsal, options: object): string {
  const { addons, ...substitutes } = tools.optionsFor();
  const config = clusterFile(folder, {
    ...substitutes,
    addons: { ...addons, kubeProxy: { enabled: false } },
    ...options,
  });
  const app = new App({ outdir: join(dirname(config), 'cdk.out'), context: { config } });
  addCluster(app);
  return app.synth().directory;
}

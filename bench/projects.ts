import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FileOptions } from '../lib';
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

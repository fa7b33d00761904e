import { posix } from 'node:path';
import type { PlannedProgram } from '../../plan/model';
import { documentOf, textOf } from '../../protocol/content';
import { PATHS } from '../../protocol/conventions';
import type { Seed, SeedFile } from '../../protocol/seed';
import { selectStrings } from '../../spec/data';

const PODS = [
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
  'cloud-controller-manager',
  'aws-iam-authenticator',
];
const PROGRAMS = [
  ...PODS.map((name) => `${PATHS.manifests}/${name}.yaml`),
  ...['containerd', 'etcd', 'kubelet'].map((name) => `${PATHS.units}/${name}.service`),
];

/** Our programs and their flags, read back from a seed that has no outline. */
export function programsIn({ files }: Seed): PlannedProgram[] {
  return files
    .filter(({ path, content }) => PROGRAMS.includes(path) && content.kind !== 'bytes')
    .map((file) => {
      const flags = wordsOf(file).flatMap((word) => {
        const [, name, value = ''] = /^--([^=]+)=(.*)$/s.exec(word) ?? [];
        return name ? { name, value } : [];
      });
      return { name: posix.parse(file.path).name, file: file.path, flags };
    });
}

function wordsOf({ path, content }: SeedFile): string[] {
  if (path.endsWith('.yaml')) return selectStrings(documentOf(content), 'spec.containers.*.args.*');
  // A unit of ours has one word to a line, quoted as JSON is.
  const words = textOf(content)?.match(/(?<=^ {2})"?--.*?(?=( \\)?$)/gm) ?? [];
  return words
    .map((word) => word.replace(/([%$])\1/g, '$1'))
    .map((word) => (word.startsWith('"') ? (JSON.parse(word) as string) : word));
}

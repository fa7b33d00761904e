import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { packagePath, readPackageJson } from '../spec/assets';
import { selectStrings } from '../spec/data';
import { Findings } from '../spec/findings';
import { checkFormats } from '../spec/formats';
import { stringifyYaml } from '../spec/yaml';
import { Failure } from './failure';

const VERSION = '1.36.3';
const SCHEMA = '# yaml-language-server: $schema=node_modules/cdk-kubeseed/assets/cluster.schema.json\n';

export function init(folder: string, { name }: { name: string }): void {
  const findings = new Findings();
  checkFormats({ name }, findings);
  const [invalid] = findings.list();
  if (invalid) throw new Failure(`--${invalid.message}`, true);

  const files = starterProject(name);
  const existing = Object.keys(files).filter((file) => existsSync(join(folder, file)));
  if (existing.length > 0)
    throw new Failure(`${folder} already has ${existing.join(', ')}. Nothing was written; choose another folder.`);

  mkdirSync(folder, { recursive: true });
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
  console.log(
    `Wrote ${Object.keys(files).join(', ')} to ${folder}.\nNext, in that folder: npm install && npx cdk synth`,
  );
}

function starterProject(name: string): Record<string, string> {
  const { version, peerDependencies, devDependencies } = readPackageJson();
  const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;
  // An upgrade of the library rolls the masters, so it should never come by itself.
  const dependencies = {
    'aws-cdk': devDependencies['aws-cdk'],
    'cdk-kubeseed': ownSource(version),
    ...peerDependencies,
  };
  return {
    'cluster.yaml':
      SCHEMA + stringifyYaml([{ name, kubernetesVersion: VERSION, workers: [{ name: 'general', min: 1, max: 5 }] }]),
    'cdk.json': json({ app: 'npx --no kubeseed-app' }),
    'package.json': json({ name, private: true, dependencies }),
    '.gitignore': 'node_modules/\ncdk.out/\n',
  };
}

/** Where this very copy came from: a checkout, a tarball, a commit or a registry. */
function ownSource(version: string): string {
  if (!packagePath().includes('node_modules')) return `file:${packagePath()}`;
  const lock = packagePath('..', '.package-lock.json');
  const installed: unknown = existsSync(lock) && JSON.parse(readFileSync(lock, 'utf8'));
  const [source = ''] = selectStrings(installed, 'packages.node_modules/cdk-kubeseed.resolved');
  if (source.startsWith('file:')) return `file:${resolve(packagePath('..', '..'), source.slice('file:'.length))}`;
  return source.startsWith('git') ? source : version;
}

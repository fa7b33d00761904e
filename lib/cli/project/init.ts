import { readPackageJson } from '../../spec/assets';
import { Findings } from '../../spec/findings';
import { checkFormats } from '../../spec/formats';
import { stringifyYaml } from '../../spec/yaml';
import { Failure } from '../failure';
import { writeNewFiles } from './new-files';
import { type OwnPackage, ownPackage } from './own-package';

const VERSION = '1.36.3';
const SCHEMA = '# yaml-language-server: $schema=node_modules/cdk-kubeseed/assets/cluster.schema.json\n';

export async function init(folder: string, { name }: { name: string }): Promise<void> {
  const findings = new Findings();
  checkFormats({ name }, findings);
  const [invalid] = findings.list();
  if (invalid) throw new Failure(`--${invalid.message}`, true);

  const files = starterProject(name, await ownPackage());
  writeNewFiles(folder, files);
  console.log(
    `Wrote ${Object.keys(files).join(', ')} to ${folder}.\nNext, in that folder: npm install && npx cdk synth`,
  );
}

function starterProject(name: string, library: OwnPackage): Record<string, string | Buffer> {
  const { peerDependencies, devDependencies } = readPackageJson();
  const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;
  // An upgrade of the library rolls the masters, so it should never come by itself.
  const dependencies = {
    'aws-cdk': devDependencies['aws-cdk'],
    'cdk-kubeseed': library.source,
    ...peerDependencies,
  };
  return {
    'cluster.yaml':
      SCHEMA + stringifyYaml([{ name, kubernetesVersion: VERSION, workers: [{ name: 'general', min: 1, max: 5 }] }]),
    'cdk.json': json({ app: 'npx --no kubeseed-app' }),
    'package.json': json({ name, private: true, dependencies }),
    '.gitignore': 'node_modules/\ncdk.out/\n',
    ...library.files,
  };
}

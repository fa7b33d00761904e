import { createRequire } from 'node:module';
import { readPackageJson } from '../spec/assets';
import { minorOf } from '../spec/values';

/** An older CDK fails somewhere inside our constructs, with an error that names neither it nor us. */
export function expectSupportedCdk(): void {
  const { version } = createRequire(__filename)('aws-cdk-lib/package.json') as { version: string };
  const oldest = readPackageJson().peerDependencies['aws-cdk-lib'].replace('^', '');
  if (version.startsWith('2.') && minorOf(version) < minorOf(oldest))
    throw new Error(`cdk-kubeseed needs aws-cdk-lib ${oldest} or later, but ${version} is installed. Upgrade it.`);
}

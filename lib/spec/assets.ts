import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Mapping } from './data';

// The package's own name finds its root from the sources, from dist/ and from inside a bundle alike.
const root = dirname(require.resolve('cdk-kubeseed/package.json'));

export function packagePath(...segments: string[]): string {
  return join(root, ...segments);
}

export function readAsset(name: string): string {
  return readFileSync(packagePath('assets', name), 'utf8');
}

/** The path of a file that `scripts/bundle.ts` builds. */
export function builtPath(name: string): string {
  return packagePath('dist', 'bundles', name);
}

let manifests: Partial<Record<string, Mapping[]>> | undefined;

/** A fresh copy of the documents of `assets/manifests/NAME.yaml`. */
export function readDocuments(name: string): Mapping[] {
  manifests ??= JSON.parse(readFileSync(builtPath('manifests.json'), 'utf8')) as Record<string, Mapping[]>;
  const documents = manifests[name];
  if (!documents) throw new Error(`The build has no manifest ${name}`);
  return JSON.parse(JSON.stringify(documents)) as Mapping[];
}

export function readPackageJson() {
  return JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as {
    name: string;
    version: string;
    files: string[];
    bundleDependencies: string[];
    peerDependencies: Record<'aws-cdk-lib' | 'constructs', string>;
    devDependencies: Record<string, string>;
  };
}

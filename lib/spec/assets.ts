import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

// The package's own name finds its root from the sources, from dist/ and from inside a bundle alike.
const root = dirname(require.resolve('cdk-kubeseed/package.json'));

export function packagePath(...segments: string[]): string {
  return join(root, ...segments);
}

export function readAsset(name: string): string {
  return readFileSync(packagePath('assets', name), 'utf8');
}

export function readManifest() {
  return JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as {
    version: string;
    peerDependencies: Record<string, string>;
    devDependencies: Record<string, string>;
  };
}

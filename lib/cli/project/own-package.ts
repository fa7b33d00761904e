/** How a new project gets the very copy of this library that has written it. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { posix, resolve, sep } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { packagePath, readPackageJson } from '../../spec/assets';
import { selectStrings } from '../../spec/data';

export interface OwnPackage {
  /** What to write in the project's `dependencies`. */
  readonly source: string;
  /** The files that `source` needs in the project. */
  readonly files: Record<string, Buffer>;
}

export async function ownPackage(): Promise<OwnPackage> {
  const { name, version } = readPackageJson();
  if (packagePath().split(sep).includes('node_modules')) return { source: installedFrom(version), files: {} };
  // npm would link a checkout, build it again on each install, and let a git pull there upgrade the cluster.
  const archive = `${name}-${version}.tgz`;
  return { source: `file:${archive}`, files: { [archive]: await packCheckout() } };
}

/** The tarball, the commit or the registry's version that npm has installed this copy from. */
function installedFrom(version: string): string {
  const lock = packagePath('..', '.package-lock.json');
  const installed: unknown = existsSync(lock) && JSON.parse(readFileSync(lock, 'utf8'));
  const [source] = selectStrings(installed, 'packages.node_modules/cdk-kubeseed.resolved');
  if (source?.startsWith('file:')) return `file:${resolve(packagePath('..', '..'), source.slice('file:'.length))}`;
  return source?.startsWith('git') ? source : version;
}

/** The files that `npm pack` would take. That command itself builds the checkout first. */
async function packCheckout(): Promise<Buffer> {
  const { files, bundleDependencies } = readPackageJson();
  const roots = [
    'package.json',
    'README.md',
    'LICENSE',
    ...files,
    ...bundleDependencies.map((one) => `node_modules/${one}`),
  ];
  const archive = pack();
  for (const path of roots.filter((root) => existsSync(packagePath(root))).flatMap(filesBelow)) {
    const file = packagePath(path);
    archive.entry({ name: `package/${path}`, mode: statSync(file).mode & 0o777 }, readFileSync(file));
  }
  archive.finalize();
  return gzipSync(await buffer(archive));
}

function filesBelow(path: string): string[] {
  if (!statSync(packagePath(path)).isDirectory()) return [path];
  return readdirSync(packagePath(path)).flatMap((name) => filesBelow(posix.join(path, name)));
}

/**
 * `npm run pins -- NAME VERSION` adds a release to `assets/pins.json`. It downloads the release for each architecture,
 * from the address that a deploy will use, and records the hashes. `kubernetes` stands for kubelet and kubectl.
 */
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { UPSTREAM } from '../lib/plan/downloads';
import type { DownloadName } from '../lib/plan/pins';
import { packagePath } from '../lib/spec/assets';
import type { Architecture } from '../lib/spec/values';

type Hashes = Record<Architecture, string>;
type Table = Record<DownloadName, Record<string, Hashes>>;

const SINGLE = Object.keys(UPSTREAM).filter((name) => !name.startsWith('kube'));

/** The table with a release added. Users choose their Kubernetes, so its older releases stay; any other is replaced. */
export async function withRelease(table: Table, name: string, version: string, get = fetch): Promise<Table> {
  if (name !== 'kubernetes' && !SINGLE.includes(name))
    throw new Error(`Name one of: kubernetes, ${SINGLE.join(', ')}. Then give its version.`);
  if (!/^\d+\.\d+\.\d+$/.test(version)) throw new Error('Give a version of three numbers, such as 1.36.3.');

  const updated = { ...table };
  for (const download of (name === 'kubernetes' ? ['kubelet', 'kubectl'] : [name]) as DownloadName[]) {
    const hashFor = (architecture: Architecture) => hashOf(UPSTREAM[download](version, architecture), get);
    const hashes = { amd64: await hashFor('amd64'), arm64: await hashFor('arm64') };
    const known = table[download][version];
    if (known && (known.amd64 !== hashes.amd64 || known.arm64 !== hashes.arm64))
      throw new Error(`${download} ${version} is pinned with another hash. A release never changes, so find out why.`);

    // A cluster file may name an etcd release too.
    const kept = name === 'kubernetes' || name === 'etcd' ? table[download] : {};
    const releases = Object.entries({ ...kept, [version]: hashes });
    updated[download] = Object.fromEntries(releases.sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true })));
  }
  return updated;
}

async function hashOf(url: string, get: typeof fetch): Promise<string> {
  const { ok, status, body } = await get(url);
  if (!ok || !body) throw new Error(`${url} answers ${status}.`);
  const hash = createHash('sha256');
  for await (const chunk of body) hash.update(chunk as Uint8Array);
  return hash.digest('hex');
}

async function main([name = '', version = '']: string[]): Promise<void> {
  const file = packagePath('assets', 'pins.json');
  const table = await withRelease(JSON.parse(readFileSync(file, 'utf8')) as Table, name, version);
  writeFileSync(file, `${JSON.stringify(table, null, 2)}\n`);
  console.log("Compare the new hashes in assets/pins.json with the release's own checksums.");
}

if (require.main === module)
  main(process.argv.slice(2)).catch((error: unknown) => {
    console.error((error as Error).message);
    process.exit(1);
  });

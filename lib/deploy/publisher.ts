import pLimit from 'p-limit';
import { leadingCertificate } from '../pki/certificates';
import { bytesOf, isInline } from '../protocol/content';
import { isAgentsOwn, PATHS } from '../protocol/conventions';
import { MAPPINGS_SET } from '../protocol/iam-login';
import { ENCRYPTION_SET, isKeySet } from '../protocol/key-files';
import type { SeedProperties } from '../protocol/resources';
import type { Content, Seed, SeedFile } from '../protocol/seed';
import { readSeed } from '../protocol/written-seed';
import { sha256 } from '../store/digest';
import {
  formatLiveSet,
  formatRevision,
  type LiveFile,
  liveSetsOf,
  parseLiveSet,
  type StoredObject,
} from '../store/index-format';
import { folderOf, keys } from '../store/keys';
import { Credentials } from './credentials';
import { withEncryptionKeys } from './encryption-keys';
import { expectEntitled } from './entitlements';
import { Filler, type FillerSources } from './filler';
import { Mirror } from './mirror';
import { Once } from './once';
import type { Services } from './services';
import { withWorkerRoles } from './worker-roles';

const CERTIFICATES = 'certificates';
const FILES_AT_ONCE = 8;
/**
 * A few attempts are enough. The other writers of a live set are the scheduled jobs and each group with a role of its
 * own, and each writes it only once in a run.
 */
const LIVE_SET_ATTEMPTS = 5;

/** Turns one slot's seed into objects in the store. */
export class Publisher {
  static async of({ Seed: uri, ...properties }: SeedProperties, services: Services): Promise<Publisher> {
    const chunks = await (await services.sources.s3Object(uri)).toArray();
    return new Publisher(readSeed(Buffer.concat(chunks as Buffer[]).toString()), properties, services);
  }

  private readonly sources: FillerSources;
  private readonly slot: string;
  private readonly once = new Once();

  constructor(
    readonly seed: Seed,
    { Slot: slot, Values: values, Agent }: Omit<SeedProperties, 'Seed'>,
    private readonly services: Services,
  ) {
    expectEntitled(seed);
    this.slot = slot;
    this.sources = {
      seed,
      slot,
      values,
      credentials: new Credentials(services.store),
      mirror: new Mirror(seed, services, Agent),
    };
  }

  /**
   * Gives back the revision's digest, and that of all but the agent's files. The index is written last, so a revision
   * that exists is whole.
   */
  async publishRevision(): Promise<{ digest: string; base: string }> {
    const [{ files, units }, folder] = [this.seed, folderOf(this.seed)];
    await this.services.store.put(keys.published, Buffer.from(new Date().toISOString()));
    const filler = new Filler(this.sources);
    const limit = pLimit(FILES_AT_ONCE);
    const stored = files
      .filter((file) => !file.live)
      .map((file) =>
        limit(async () => ({ ...file, ...(await naming(file, this.storeContent(file.content, filler))) })),
      );
    const revision = {
      files: await Promise.all(stored),
      liveSets: this.liveSets.map((set) => keys.liveSet(folder, this.slot, set)),
      units,
    };

    const index = formatRevision(revision);
    const digest = sha256(index);
    await this.services.store.create(keys.revision(folder, digest), Buffer.from(index));
    const base = formatRevision({
      ...revision,
      files: revision.files.filter(({ path }) => !isAgentsOwn(path)),
      units: units.filter((unit) => !isAgentsOwn(`${PATHS.units}/${unit}`)),
    });
    return { digest, base: sha256(base) };
  }

  async publishLiveSets(): Promise<void> {
    for (const set of this.liveSets) await this.publishLiveSet(set);
  }

  /** Only the sets that follow the keyring. */
  async publishKeys(): Promise<void> {
    for (const set of this.liveSets) if (isKeySet(set) || set.endsWith(CERTIFICATES)) await this.publishLiveSet(set);
  }

  /**
   * Publishes the live sets that the running revision lacks. The masters' other live sets change only once their
   * rollout has finished. A new set is written before it, since the new revision cannot do without the set, and nothing
   * reads it yet.
   */
  async publishSetsNewSince(previous: string | undefined): Promise<void> {
    const { kind } = this.seed;
    const index = kind === 'masters' && previous && (await this.services.store.get(keys.revision(kind, previous)));
    if (!index) return;
    const inUse = liveSetsOf(index.toString());
    for (const set of this.liveSets)
      if (!inUse.includes(keys.liveSet(kind, this.slot, set))) await this.publishLiveSet(set);
  }

  private get liveSets(): string[] {
    const sets = [...new Set(this.seed.files.flatMap((file) => file.live ?? []))];
    return this.spareSet ? [...sets, this.spareSet] : sets;
  }

  /**
   * The name of the spare set: a copy of the masters' certificates, named after their paths. A node takes from it only
   * what the main set lacks. So a revision that adds or drops a certificate can run while the main set is still the
   * other revision's.
   */
  private get spareSet(): string | undefined {
    const paths = this.seed.files.filter(({ live }) => live === CERTIFICATES).map(({ path }) => path);
    // The seeds of 0.1.0 have no version, and their seeder would install both copies.
    if (this.seed.kind !== 'masters' || !this.seed.protocol || paths.length === 0) return undefined;
    return `spare-${sha256(paths.sort().join('\n')).slice(0, 16)}/${CERTIFICATES}`;
  }

  /**
   * Publishes one live set. The write is conditional on what was read, so a certificate that it keeps never undoes a
   * renewal.
   */
  private async publishLiveSet(set: string): Promise<void> {
    const { store } = this.services;
    const key = keys.liveSet(folderOf(this.seed), this.slot, set);
    for (let attempt = 0; attempt < LIVE_SET_ATTEMPTS; attempt++) {
      const stored = await store.get(key);
      const issued = [stored, await this.counterpartOf(set)].flatMap((one) => (one ? certificatesIn(one) : []));
      const body = await this.renderLiveSet(set, issued);
      if (stored?.equals(body)) return;

      const isWritten = stored
        ? await store.update(key, (current) => Promise.resolve(current.equals(stored) ? body : undefined))
        : await store.create(key, body);
      if (isWritten) return;
    }
    throw new Error(`Something else keeps writing ${key}. Stop it, and deploy again.`);
  }

  /** The spare set's counterpart is the main set, and the other way round. Each keeps the other's certificates. */
  private async counterpartOf(set: string): Promise<Buffer | undefined> {
    const other = set === CERTIFICATES ? this.spareSet : set === this.spareSet && CERTIFICATES;
    return other ? this.services.store.get(keys.liveSet(this.seed.kind, this.slot, other)) : undefined;
  }

  private async renderLiveSet(set: string, issued: string[]): Promise<Buffer> {
    // The keyring is read after the set, so what is written is never of an earlier step than what it replaces.
    const credentials = new Credentials(this.services.store);
    const filler = new Filler({ ...this.sources, credentials }, issued);
    const files = this.seed.files
      .filter((file) => file.live === (set === this.spareSet ? CERTIFICATES : set))
      .map(async (file) => ({ ...file, bytes: await naming(file, render(file.content, filler)) }));
    let rendered: LiveFile[] = await Promise.all(files);
    if (set === MAPPINGS_SET) rendered = await withWorkerRoles(rendered, this.services.store);
    if (set === ENCRYPTION_SET) rendered = await withEncryptionKeys(rendered, credentials);
    return Buffer.from(formatLiveSet(rendered));
  }

  private async storeContent(content: Content, filler: Filler): Promise<StoredObject> {
    if (!isInline(content) && content.kind !== 'unreadable')
      return this.sources.mirror.copy(await filler.fill(content));
    const bytes = await render(content, filler);
    const hash = sha256(bytes);
    const key = keys.object(folderOf(this.seed), hash);
    const { store } = this.services;
    await this.once.run(key, async () => {
      if (!(await store.has(key))) await store.put(key, bytes);
    });
    return { key, sha256: hash };
  }
}

async function render(content: Content, filler: Filler): Promise<Buffer> {
  if (!isInline(content)) throw new Error(`Content of the kind ${content.kind} cannot be rendered`);
  return bytesOf(content.kind === 'bytes' ? content : await filler.fill(content));
}

function certificatesIn(liveSet: Buffer): string[] {
  try {
    return parseLiveSet(liveSet.toString()).flatMap(({ bytes }) => leadingCertificate(bytes.toString()) ?? []);
  } catch {
    // A damaged set has nothing to keep, and the deploy is what replaces it.
    return [];
  }
}

function naming<T>({ path }: SeedFile, work: Promise<T>): Promise<T> {
  return work.catch((cause: unknown) => {
    throw new Error(path, { cause });
  });
}

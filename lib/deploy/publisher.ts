import pLimit from 'p-limit';
import { publicKeyOf } from '../pki/keys';
import { bytesOf, isInline } from '../plan/content';
import type { Content, Seed, SeedFile } from '../plan/model';
import { fill, mapStrings, type Placeholder, placeholdersIn } from '../spec/placeholders';
import { withoutRolePath } from '../spec/values';
import { sha256 } from '../store/digest';
import { formatLiveSet, formatRevision, type StoredObject } from '../store/index-format';
import { keys } from '../store/keys';
import { Credentials } from './credentials';
import { Mirror } from './mirror';
import { Once } from './once';
import type { Services } from './services';

const FILES_AT_ONCE = 8;

/** Turns one slot's seed into objects in the store. */
export class Publisher {
  private readonly credentials: Credentials;
  private readonly mirror: Mirror;
  private readonly once = new Once();

  constructor(
    private readonly seed: Seed,
    private readonly slot: string,
    private readonly values: Readonly<Record<string, string | undefined>>,
    private readonly services: Services,
  ) {
    this.credentials = new Credentials(services.store);
    this.mirror = new Mirror(seed, services);
  }

  /** Gives back the revision's digest. The index is written last, so a revision that exists is whole. */
  async publishRevision(): Promise<string> {
    const { kind, files, units } = this.seed;
    await this.services.store.put(keys.published, Buffer.from(new Date().toISOString()));
    const limit = pLimit(FILES_AT_ONCE);
    const stored = files
      .filter((file) => !file.live)
      .map((file) => limit(async () => ({ ...file, ...(await naming(file, this.storeContent(file.content))) })));
    const index = formatRevision({
      files: await Promise.all(stored),
      liveSets: this.liveSets.map((set) => keys.liveSet(kind, this.slot, set)),
      units,
    });

    const digest = sha256(index);
    await this.services.store.create(keys.revision(kind, digest), Buffer.from(index));
    return digest;
  }

  async publishLiveSets(): Promise<void> {
    for (const set of this.liveSets) {
      const files = this.seed.files
        .filter((file) => file.live === set)
        .map(async (file) => ({ ...file, bytes: await naming(file, this.render(file.content)) }));
      const body = formatLiveSet(await Promise.all(files));
      await this.services.store.put(keys.liveSet(this.seed.kind, this.slot, set), Buffer.from(body));
    }
  }

  private get liveSets(): string[] {
    return [...new Set(this.seed.files.flatMap((file) => file.live ?? []))];
  }

  private async storeContent(content: Content): Promise<StoredObject> {
    if (!isInline(content) && content.kind !== 'unreadable') return this.mirror.copy(await this.fill(content));
    const bytes = await this.render(content);
    const hash = sha256(bytes);
    const key = keys.object(this.seed.kind, hash);
    const { store } = this.services;
    await this.once.run(key, async () => {
      if (!(await store.has(key))) await store.put(key, bytes);
    });
    return { key, sha256: hash };
  }

  private async render(content: Content): Promise<Buffer> {
    if (!isInline(content)) throw new Error(`Content of the kind ${content.kind} cannot be rendered`);
    return bytesOf(content.kind === 'bytes' ? content : await this.fill(content));
  }

  private async fill<T>(data: T): Promise<T> {
    const id = ({ kind, name }: Placeholder) => `${kind}:${name}`;
    const wanted = placeholdersIn(JSON.stringify(data));
    const found = await Promise.all(wanted.map((one) => this.once.run(id(one), () => this.lookUp(one))));
    const byId = new Map(wanted.map((one, i) => [id(one), found[i]]));
    return mapStrings(data, (text) => fill(text, (one) => byId.get(id(one)) ?? ''));
  }

  private async lookUp({ kind, name }: Placeholder): Promise<string> {
    const { credentials } = this;
    switch (kind) {
      case 'value':
        return required(this.values[name], `value ${name}`);
      case 'iam-arn':
        return withoutRolePath(required(this.values[name], `value ${name}`));
      case 'authority-certificate':
        return (await credentials.authority(name)).certificate;
      case 'authority-certificate-base64':
        return Buffer.from((await credentials.authority(name)).certificate).toString('base64');
      case 'authority-key':
        return (await credentials.authority(name)).key;
      case 'leaf-certificate':
        return (await this.leaf(name)).certificate;
      case 'leaf-key':
        return (await this.leaf(name)).key;
      case 'signing-key':
        return credentials.signingKey(name);
      case 'signing-public-key':
        return publicKeyOf(await credentials.signingKey(name));
      case 'secret':
        return credentials.secret(name);
      case 'token-secret':
        return credentials.tokenSecret(name);
      case 'image': {
        const content = this.seed.files.find((file) => file.path === name)?.content;
        const image = await this.mirror.image(await this.fill(required(content?.kind === 'image' && content, name)));
        return `${image.name} ${image.digest}`;
      }
      default:
        throw new Error(`Unknown kind of placeholder: ${String(kind)}`);
    }
  }

  private leaf(name: string) {
    return this.once.run(`leaf ${name}`, async () => {
      const leaf = await this.fill(required(this.seed.leaves[name], `certificate ${name}`));
      return this.credentials.leaf(keys.leafKey(this.seed.kind, this.slot, name), leaf);
    });
  }
}

function required<T>(value: T | undefined | false, what: string): T {
  if (value === undefined || value === false) throw new Error(`The seed has no ${what}`);
  return value;
}

function naming<T>({ path }: SeedFile, work: Promise<T>): Promise<T> {
  return work.catch((cause: unknown) => {
    throw new Error(path, { cause });
  });
}

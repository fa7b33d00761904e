import { publicKeyOf } from '../pki/keys';
import { ADDON_KIND } from '../protocol/addons';
import { numbered, parseWorkersAuthority } from '../protocol/generations';
import type { Seed } from '../protocol/seed';
import { fill, type Placeholder, placeholdersIn, spell } from '../spec/placeholders';
import { withoutRolePath } from '../spec/values';
import { keys } from '../store/keys';
import type { Credentials } from './credentials';
import type { Mirror } from './mirror';
import { Once } from './once';

export interface FillerSources {
  readonly seed: Seed;
  readonly slot: string;
  readonly values: Readonly<Record<string, string | undefined>>;
  readonly credentials: Credentials;
  readonly mirror: Mirror;
}

/** Fills in the placeholders of one slot's seed. Each is looked up once. */
export class Filler {
  private readonly once = new Once();

  constructor(
    private readonly sources: FillerSources,
    /** The certificates that the slot has now. One that still fits its leaf is kept. */
    private readonly issued: readonly string[] = [],
  ) {}

  async fill<T>(data: T): Promise<T> {
    const found = new Map<string, string>();
    const lookUps = placeholdersIn(JSON.stringify(data)).map(async (one) =>
      found.set(spell(one), await this.once.run(spell(one), () => this.lookUp(one))),
    );
    await Promise.all(lookUps);
    return JSON.parse(JSON.stringify(data), (_, text: unknown) => {
      if (typeof text !== 'string') return text;
      const filled = fill(text, (one) => inSeed(found.get(spell(one)), spell(one)));
      return placeholdersIn(text)[0]?.kind === 'number' ? numberOf(filled) : filled;
    }) as T;
  }

  private async lookUp({ kind, name }: Placeholder): Promise<string> {
    const { seed, values, credentials, mirror } = this.sources;
    switch (kind) {
      case 'value':
      case 'number':
        return inSeed(values[name], `value ${name}`);
      case 'iam-arn':
        return withoutRolePath(inSeed(values[name], `value ${name}`));
      case 'authority-certificate':
        return this.trusted(name);
      case 'authority-certificate-base64':
        return Buffer.from(await this.trusted(name)).toString('base64');
      case 'authority-signer':
        return (await credentials.authority(name)).certificate;
      case 'authority-key':
        return (await credentials.authority(name)).key;
      case 'leaf-certificate':
        return (await this.leaf(name)).certificate;
      case 'leaf-key':
        return (await this.leaf(name)).key;
      case 'signing-key':
        return (await credentials.signingKeys(name))[0];
      case 'signing-public-key':
        return (await credentials.signingKeys(name)).map(publicKeyOf).join('');
      case 'secret':
        return credentials.secret(name);
      case 'token-secret':
        return credentials.tokenSecret(name);
      case 'image': {
        const content = seed.files.find((file) => file.path === name)?.content;
        const image = await mirror.image(await this.fill(inSeed(content?.kind === 'image' && content, name)));
        return `${image.name} ${image.digest}`;
      }
      default:
        throw new Error(`Unknown kind of placeholder: ${String(kind)}`);
    }
  }

  private trusted(authority: string): Promise<string> {
    const { seed, credentials } = this.sources;
    const ofWorkers = seed.kind === 'workers' && parseWorkersAuthority(authority);
    return ofWorkers ? credentials.trustedByWorkers(ofWorkers) : credentials.trustedAuthorities(authority);
  }

  private leaf(name: string) {
    const { seed, slot, credentials } = this.sources;
    return this.once.run(`leaf ${name}`, async () => {
      const leaf = await this.fill(inSeed(seed.leaves[name], `certificate ${name}`));
      // Whoever has stolen an authority's key may have the keys of its leaves too.
      const key = keys.leafKey(seed.kind, slot, numbered(name, await credentials.signerOf(leaf.authority)));
      return seed.kind === ADDON_KIND ? credentials.lastingLeaf(key, leaf) : credentials.leaf(key, leaf, this.issued);
    });
  }
}

function numberOf(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text)))
    throw new Error('A CDK token for a number has another value');
  return Number(text);
}

function inSeed<T>(value: T | undefined | false, what: string): T {
  if (value === undefined || value === false) throw new Error(`The seed has no ${what}`);
  return value;
}

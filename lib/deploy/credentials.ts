import { randomBytes, randomInt } from 'node:crypto';
import { createAuthority, crossSign, isCurrent, isSameLeaf, issueLeaf, type KeyPair } from '../pki/certificates';
import { generateKey } from '../pki/keys';
import { authorityCommonName, type Wanted } from '../protocol/generations';
import { AUTHORITY_KEYS } from '../protocol/key-files';
import { type KeyName, type Keyring, type KeyState, newestOf } from '../protocol/keyring';
import type { Leaf } from '../protocol/seed';
import { sha256 } from '../store/digest';
import { keys } from '../store/keys';
import { jsonOnce, once, type Store } from '../store/store';
import { readKeyring } from './keyring';

const NEVER_ROTATED: KeyState = { asked: 1, signer: 1, trusted: [1] };

/**
 * A cluster's authorities, keys and secrets. Each generation is created the first time that anything asks for it. It
 * reads the keyring once, so that all that it gives belongs to the same step of a rotation.
 */
export class Credentials {
  private keyring?: Promise<Keyring>;

  constructor(private readonly store: Store) {}

  /** The generation that signs. */
  async authority(name: string): Promise<KeyPair> {
    return this.authorityAt(name, await this.signerOf(name));
  }

  async signerOf(authority: string): Promise<number> {
    return (await this.stateOfAuthority(authority)).signer;
  }

  /** The certificates of all trusted generations, with the signer's first. */
  async trustedAuthorities(name: string): Promise<string> {
    return this.bundle(name, signerFirst(await this.stateOfAuthority(name)));
  }

  /** What workers trust follows from their options, so that a rollback of their stack gives the revision that they had. */
  async trustedByWorkers({ generation, dropOld }: Wanted): Promise<string> {
    const state = await this.stateOf('clusterCa');
    const own = newestOf(state) - (state.asked - generation);
    if (own > state.signer || !state.trusted.includes(own))
      throw new Error(
        `The control plane is not at rotation.clusterCa.generation ${generation}. Deploy its stack first.`,
      );
    const trusted = dropOld || generation === 1 ? [own] : [own, own - 1];
    return this.bundle(
      'cluster',
      trusted.filter((one) => state.trusted.includes(one)),
    );
  }

  /** All trusted generations of the key of service accounts, with the signer first. */
  async signingKeys(name: string): Promise<[string, ...string[]]> {
    // RSA is the one kind that every verifier of service-account tokens takes.
    const keyAt = (generation: number) => this.text(keys.signingKey(name, generation), () => generateKey('rsa'));
    const [signer, ...others] = signerFirst(await this.stateOf('serviceAccountKey'));
    return [await keyAt(signer), ...(await Promise.all(others.map(keyAt)))];
  }

  /** The generations of the encryption key, with the one that writes first. */
  async encryptionGenerations(): Promise<number[]> {
    return signerFirst(await this.stateOf('encryptionKey'));
  }

  secret(name: string): Promise<string> {
    return this.text(keys.secret(name), () => randomBytes(32).toString('base64'));
  }

  /** 16 letters and digits, as a bootstrap token has after its dot. */
  tokenSecret(name: string): Promise<string> {
    return this.text(keys.secret(name), () => Array.from({ length: 16 }, () => randomInt(36).toString(36)).join(''));
  }

  /**
   * Issues a certificate. Its key never changes, so a node never sees a certificate without its key. A certificate
   * among those already `issued` is kept if it still fits, because a new one makes its readers reload or restart.
   */
  async leaf(key: string, leaf: Leaf, issued: readonly string[] = []): Promise<KeyPair> {
    const privateKey = await this.text(key, () => generateKey(leaf.keyType ?? 'ecdsa'));
    const authority = await this.authority(leaf.authority);
    const fresh = await issueLeaf(authority, privateKey, leaf);
    const kept = issued.find((one) => isSameLeaf(one, fresh) && isCurrent(one, authority, leaf));
    return { key: privateKey, certificate: (kept ?? fresh) + (await this.crossCertificates(leaf.authority)) };
  }

  /**
   * Issues a certificate once, and gives back the same one ever after. It is for a certificate that is part of a
   * revision, so that a rollback finds the old digest.
   */
  async lastingLeaf(key: string, leaf: Leaf): Promise<KeyPair> {
    const fresh = await this.leaf(key, leaf);
    const certificate = await this.text(`${key}.${sha256(JSON.stringify(leaf))}.crt`, () => fresh.certificate);
    return { key: fresh.key, certificate };
  }

  /**
   * The signing authority's certificate, as signed by each older generation. With these in its chain, a leaf is
   * accepted by clients that trust only an older generation.
   */
  private async crossCertificates(name: string): Promise<string> {
    const { signer, trusted } = await this.stateOfAuthority(name);
    const signedBy = (older: number) =>
      this.text(keys.crossCertificate(name, signer, older), async () =>
        crossSign(await this.authorityAt(name, older), (await this.authorityAt(name, signer)).certificate),
      );
    return (await Promise.all(trusted.filter((one) => one < signer).map(signedBy))).join('');
  }

  private async bundle(name: string, generations: readonly number[]): Promise<string> {
    const authorities = await Promise.all(generations.map((one) => this.authorityAt(name, one)));
    return authorities.map(({ certificate }) => certificate).join('');
  }

  private authorityAt(name: string, generation: number): Promise<KeyPair> {
    const create = () => createAuthority(authorityCommonName(name, generation));
    return jsonOnce(this.store, keys.authority(name, generation), create);
  }

  private async stateOfAuthority(name: string): Promise<KeyState> {
    return name in AUTHORITY_KEYS ? this.stateOf(AUTHORITY_KEYS[name as keyof typeof AUTHORITY_KEYS]) : NEVER_ROTATED;
  }

  private async stateOf(name: KeyName): Promise<KeyState> {
    return (await (this.keyring ??= readKeyring(this.store))).keys[name];
  }

  private async text(key: string, make: () => string | Promise<string>): Promise<string> {
    return (await once(this.store, key, async () => Buffer.from(await make()))).toString();
  }
}

function signerFirst({ signer, trusted }: KeyState): [number, ...number[]] {
  return [signer, ...trusted.filter((one) => one !== signer)];
}

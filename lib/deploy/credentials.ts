import { randomBytes, randomInt } from 'node:crypto';
import { createAuthority, isCurrent, isSameLeaf, issueLeaf, type KeyPair } from '../pki/certificates';
import { generateKey } from '../pki/keys';
import type { Leaf } from '../protocol/seed';
import { sha256 } from '../store/digest';
import { keys } from '../store/keys';
import { jsonOnce, once, type Store } from '../store/store';

const AUTHORITY_PREFIX = 'kubeseed-';

export function authorityNameOf(commonName: string): string {
  return commonName.slice(AUTHORITY_PREFIX.length);
}

/** A cluster's authorities, keys and secrets. Each is created the first time that anything asks for it. */
export class Credentials {
  constructor(private readonly store: Store) {}

  authority(name: string): Promise<KeyPair> {
    return jsonOnce(this.store, keys.authority(name), () => createAuthority(AUTHORITY_PREFIX + name));
  }

  signingKey(name: string): Promise<string> {
    // RSA is the one kind that every verifier of service-account tokens takes.
    return this.text(keys.signingKey(name), () => generateKey('rsa'));
  }

  secret(name: string): Promise<string> {
    return this.text(keys.secret(name), () => randomBytes(32).toString('base64'));
  }

  /** 16 letters and digits, as a bootstrap token has after its dot. */
  tokenSecret(name: string): Promise<string> {
    return this.text(keys.secret(name), () => Array.from({ length: 16 }, () => randomInt(36).toString(36)).join(''));
  }

  /**
   * A certificate for a lasting key, so that a node never sees one without the other. One of those already `issued` is
   * kept if it still fits, because a new one has its readers reload or restart.
   */
  async leaf(key: string, leaf: Leaf, issued: readonly string[] = []): Promise<KeyPair> {
    const privateKey = await this.text(key, () => generateKey(leaf.keyType ?? 'ecdsa'));
    const authority = await this.authority(leaf.authority);
    const fresh = await issueLeaf(authority, privateKey, leaf);
    const kept = issued.find((one) => isSameLeaf(one, fresh) && isCurrent(one, authority, leaf));
    return { key: privateKey, certificate: kept ?? fresh };
  }

  /** The same certificate each time, for one that is part of a revision: a rollback then finds the old digest. */
  async lastingLeaf(key: string, leaf: Leaf): Promise<KeyPair> {
    const fresh = await this.leaf(key, leaf);
    const certificate = await this.text(`${key}.${sha256(JSON.stringify(leaf))}.crt`, () => fresh.certificate);
    return { key: fresh.key, certificate };
  }

  private async text(key: string, make: () => string): Promise<string> {
    return (await once(this.store, key, () => Buffer.from(make()))).toString();
  }
}

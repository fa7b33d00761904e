import { posix } from 'node:path';
import { bytes, documentOf } from '../protocol/content';
import { isKeySet } from '../protocol/key-files';
import { liveSetsOf, parseLiveSet, parseRevision, type StoredObject } from '../store/index-format';
import { keys } from '../store/keys';
import type { Store } from '../store/store';

/** A published revision, whose files have every secret and CDK token filled in. */
export class StoredRevision {
  /** One of the masters'. */
  static async open(store: Store, digest: string): Promise<StoredRevision> {
    const index = await store.get(keys.revision('masters', digest));
    if (!index) throw new Error(`The store has no revision ${digest}`);
    return new StoredRevision(store, index.toString());
  }

  private readonly files: Map<string, StoredObject>;

  constructor(
    private readonly store: Store,
    private readonly index: string,
  ) {
    this.files = parseRevision(index);
  }

  has(path: string): boolean {
    return this.files.has(path);
  }

  /** Undefined if neither the revision nor one of its sets of keys has such a file. */
  async read(path: string): Promise<Buffer | undefined> {
    const file = this.files.get(path);
    if (file) return this.expect(file.key);
    const sets = liveSetsOf(this.index).filter((key) => isKeySet(posix.basename(key)));
    const live = await Promise.all(sets.map(async (key) => parseLiveSet(String(await this.expect(key)))));
    return live.flat().find((one) => one.path === path)?.bytes;
  }

  async document(path: string): Promise<unknown> {
    const content = await this.read(path);
    return content && documentOf(bytes(content));
  }

  pathsThatDifferFrom(other: StoredRevision): string[] {
    const paths = new Set([...this.files.keys(), ...other.files.keys()]);
    return [...paths].filter((path) => this.files.get(path)?.sha256 !== other.files.get(path)?.sha256);
  }

  private async expect(key: string): Promise<Buffer> {
    const content = await this.store.get(key);
    if (!content) throw new Error(`The store has lost ${key}`);
    return content;
  }
}

import { bytes, documentOf } from '../protocol/content';
import { parseRevision, type StoredObject } from '../store/index-format';
import { keys } from '../store/keys';
import type { Store } from '../store/store';

/** A published revision of the masters, whose files have every secret and CDK token filled in. */
export class StoredRevision {
  static async open(store: Store, digest: string): Promise<StoredRevision> {
    const index = await store.get(keys.revision('masters', digest));
    if (!index) throw new Error(`The store has no revision ${digest}`);
    return new StoredRevision(store, parseRevision(index.toString()));
  }

  private constructor(
    private readonly store: Store,
    private readonly files: Map<string, StoredObject>,
  ) {}

  /** Undefined if the revision has no such file. */
  async read(path: string): Promise<Buffer | undefined> {
    const file = this.files.get(path);
    if (!file) return undefined;
    const content = await this.store.get(file.key);
    if (!content) throw new Error(`The store has lost ${file.key}, which holds ${path}`);
    return content;
  }

  async document(path: string): Promise<unknown> {
    const content = await this.read(path);
    return content && documentOf(bytes(content));
  }

  pathsThatDifferFrom(other: StoredRevision): string[] {
    const paths = new Set([...this.files.keys(), ...other.files.keys()]);
    return [...paths].filter((path) => this.files.get(path)?.sha256 !== other.files.get(path)?.sha256);
  }
}

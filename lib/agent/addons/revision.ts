import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ADDON_FILES, ADDON_KIND, type AddonDescription } from '../../protocol/addons';
import { sha256, sha256OfFile } from '../../store/digest';
import { parseRevision, type StoredObject } from '../../store/index-format';
import { keys } from '../../store/keys';
import type { Store } from '../../store/store';

/** One revision of an add-on in the store. Each file that is read is verified against its hash. */
export class AddonRevision {
  static async open(store: Store, digest: string): Promise<AddonRevision> {
    const index = await read(store, { key: keys.revision(ADDON_KIND, digest), sha256: digest });
    const files = parseRevision(index);
    const description = JSON.parse(await read(store, files.get(ADDON_FILES.description))) as AddonDescription;
    return new AddonRevision(store, files, description);
  }

  private constructor(
    private readonly store: Store,
    private readonly files: Map<string, StoredObject>,
    readonly description: AddonDescription,
  ) {}

  /** The YAML of each of the description's objects. We wrote it, so only a line between two documents is `---`. */
  async documents(): Promise<string[]> {
    return (await read(this.store, this.files.get(ADDON_FILES.objects))).split(/^---\n/m);
  }

  async downloadTo(folder: string): Promise<void> {
    for (const [path, file] of this.files) {
      const target = join(folder, path);
      mkdirSync(dirname(target), { recursive: true });
      await this.store.download(file.key, target);
      if ((await sha256OfFile(target)) !== file.sha256) throw new Error(`${file.key} is damaged`);
    }
  }
}

async function read(store: Store, file?: StoredObject): Promise<string> {
  const bytes = file && (await store.get(file.key));
  if (!bytes || sha256(bytes) !== file.sha256) throw new Error(`${file?.key ?? 'A file'} is missing or damaged`);
  return bytes.toString();
}

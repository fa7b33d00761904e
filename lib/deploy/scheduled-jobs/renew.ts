import { issuerOf, type KeyPair, leadingCertificate, renewLeaf, validityOf } from '../../pki/certificates';
import { parseAuthorityName } from '../../protocol/generations';
import { formatLiveSet, type LiveFile, parseLiveSet } from '../../store/index-format';
import { folders, keys } from '../../store/keys';
import { getJson, type Store } from '../../store/store';

/**
 * The share of its lifetime after which a leaf is renewed. A fault in the renewal then has three quarters of a lifetime
 * in which to be noticed.
 */
const DUE_AFTER = 1 / 4;

/** Issues each leaf that is due again, with the same key and names. Nodes pick it up at their next sync. */
export async function renewCertificates(store: Store): Promise<void> {
  const kinds = await store.folders(folders.nodes);
  const sets = (await Promise.all(kinds.map((kind) => store.list(`${kind}live/`)))).flat();
  for (const key of sets.filter((one) => one.endsWith('/certificates'))) {
    // A deploy that writes in between wins. What it keeps is still due at the next run.
    const isRenewed = await store.update(key, async (stored) => {
      const files = await Promise.all(parseLiveSet(stored.toString()).map((file) => renewed(file, store)));
      const body = Buffer.from(formatLiveSet(files));
      return body.equals(stored) ? undefined : body;
    });
    if (isRenewed) console.log(`Renewed ${key}`);
  }
}

async function renewed(file: LiveFile, store: Store): Promise<LiveFile> {
  const text = file.bytes.toString();
  const leaf = leadingCertificate(text);
  if (!leaf) return file;
  const { issued, expires } = validityOf(leaf);
  if (Date.now() < issued + (expires - issued) * DUE_AFTER) return file;

  const issuer = parseAuthorityName(issuerOf(leaf));
  const authority = issuer && (await getJson<KeyPair>(store, keys.authority(issuer.name, issuer.generation)));
  if (!authority) throw new Error(`The store has no authority for ${file.path}`);
  // Renewing gains nothing for a leaf that lasts as long as its authority.
  if (expires >= validityOf(authority.certificate).expires) return file;
  return { ...file, bytes: Buffer.from((await renewLeaf(authority, leaf)) + text.slice(leaf.length)) };
}

/** Reads and writes the keyring, and gives a new cluster its first. */
import { DROPPED_ON_REQUEST, type RotationWish } from '../protocol/generations';
import { FIRST_KEYRING, type Keyring, type KeyState, mapKeys, newestOf } from '../protocol/keyring';
import { folders, keys } from '../store/keys';
import { getJson, type Store } from '../store/store';

export async function readKeyring(store: Store): Promise<Keyring> {
  return (await getJson<Keyring>(store, keys.keyring)) ?? FIRST_KEYRING;
}

/** Writes a change of `previous`, unless another call has written meanwhile. */
export async function saveKeyring(store: Store, previous: Keyring, next: Keyring): Promise<void> {
  const body = Buffer.from(JSON.stringify({ ...next, serial: previous.serial + 1, changed: Date.now() }));
  const isCurrent = (bytes: Buffer) => (JSON.parse(bytes.toString()) as Keyring).serial === previous.serial;
  await store.update(keys.keyring, (bytes) => Promise.resolve(isCurrent(bytes) ? body : undefined));
}

/** Creates the keyring if it is missing, since a node cannot tell a missing object from one that it may not read. */
export async function openKeyring(store: Store, wish: RotationWish): Promise<void> {
  // The keys of a cluster from before there was a keyring are all of the first generation.
  const hasKeys = (await store.list(folders.authorities)).length > 0;
  await createKeyring(store, (name) => {
    const asked = hasKeys ? 1 : (wish[name]?.generation ?? 1);
    return { asked, signer: asked, trusted: [asked] };
  });
}

/** A restored cluster has no running node to wait for, so it starts at the end of any rotation that had begun. */
export function inheritKeyring(store: Store, source: Keyring, wish: RotationWish): Promise<void> {
  return createKeyring(store, (name) => {
    const signer = newestOf(source.keys[name]);
    const keepsOld = name === 'encryptionKey' || (DROPPED_ON_REQUEST.includes(name) && !wish[name]?.dropOld);
    const trusted = keepsOld ? source.keys[name].trusted : [signer];
    return { asked: wish[name]?.generation ?? 1, signer, trusted, since: Date.now() };
  });
}

async function createKeyring(store: Store, stateOf: (name: keyof Keyring['keys']) => KeyState): Promise<void> {
  const keyring: Keyring = { serial: 1, changed: Date.now(), keys: mapKeys(stateOf) };
  await store.create(keys.keyring, Buffer.from(JSON.stringify(keyring)));
}

/** A cluster's bucket. */
export interface Store {
  /** The object's bytes, or undefined when it certainly does not exist. */
  get(key: string): Promise<Buffer | undefined>;
  /** No more than the first bytes of an object, for one that a node wrote and that may have any size. */
  getStart(key: string, bytes: number): Promise<Buffer | undefined>;
  has(key: string): Promise<boolean>;
  /** The keys below a prefix, in order. */
  list(prefix: string): Promise<string[]>;
  /** The prefixes one level below a prefix, each with its closing slash. */
  folders(prefix: string): Promise<string[]>;
  put(key: string, body: Buffer): Promise<void>;
  /** Writes only if the key is free, and says whether it was. */
  create(key: string, body: Buffer): Promise<boolean>;
  /** Writes what `change` gives, if anything, unless another has written meanwhile. Says whether it wrote. */
  update(key: string, change: (bytes: Buffer) => Promise<Buffer | undefined>): Promise<boolean>;
  /** Streams a local file into the store, which verifies the hash. */
  upload(key: string, file: string, sha256: string): Promise<void>;
  download(key: string, file: string): Promise<void>;
  delete(key: string): Promise<void>;
}

export async function getJson<T>(store: Store, key: string): Promise<T | undefined> {
  const bytes = await store.get(key);
  return bytes && (JSON.parse(bytes.toString()) as T);
}

export function putJson(store: Store, key: string, value: object): Promise<void> {
  return store.put(key, Buffer.from(JSON.stringify(value)));
}

/** Reads the object, making it first if nobody has. Callers that race all get the winner's bytes. */
export async function once(store: Store, key: string, make: () => Promise<Buffer> | Buffer): Promise<Buffer> {
  const existing = await store.get(key);
  if (existing) return existing;

  const made = await make();
  if (await store.create(key, made)) return made;

  const winner = await store.get(key);
  if (!winner) throw new Error(`${key} was deleted while it was being created`);
  return winner;
}

export async function jsonOnce<T>(store: Store, key: string, make: () => Promise<T>): Promise<T> {
  const bytes = await once(store, key, async () => Buffer.from(JSON.stringify(await make())));
  return JSON.parse(bytes.toString()) as T;
}

/** A cluster's bucket, as far as the deploy needs it. */
export interface Store {
  /** The object's bytes, or undefined when it certainly does not exist. */
  get(key: string): Promise<Buffer | undefined>;
  has(key: string): Promise<boolean>;
  put(key: string, body: Buffer): Promise<void>;
  /** Writes only if the key is free, and says whether it was. */
  create(key: string, body: Buffer): Promise<boolean>;
  /** Streams a local file into the store, which verifies the hash. */
  upload(key: string, file: string, sha256: string): Promise<void>;
  delete(key: string): Promise<void>;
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

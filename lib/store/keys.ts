/** Where everything lies in a cluster's bucket. Running nodes and later releases depend on these names. */

export const FORMAT = 'v1';

/** Authorities and signing keys are numbered, so that a second generation can one day lie beside the first. */
const GENERATION = 1;

/** No node can read below this prefix. */
const PRIVATE = `${FORMAT}/private`;

export const keys = {
  authority: (name: string) => `${PRIVATE}/authorities/${name}/${GENERATION}.json`,
  signingKey: (name: string) => `${PRIVATE}/signing-keys/${name}/${GENERATION}.pem`,
  leafKey: (kind: string, slot: string, name: string) => `${PRIVATE}/leaf-keys/${kind}/${slot}/${name}.pem`,
  secret: (name: string) => `${PRIVATE}/secrets/${name}`,
  /** The first answer to a look-up outside the store, such as the digest of a tag. */
  memo: (question: string) => `${PRIVATE}/memos/${question}`,
  /** Since when each unhealthy master has been so. */
  health: `${PRIVATE}/health.json`,
  retired: (digest: string) => `${PRIVATE}/retired/${digest}`,

  artifact: (sha256: string) => `${FORMAT}/artifacts/${sha256}`,
  object: (kind: string, sha256: string) => `${FORMAT}/nodes/${kind}/objects/${sha256}`,
  revision: (kind: string, digest: string) => `${FORMAT}/nodes/${kind}/revisions/${digest}`,
  liveSet: (kind: string, slot: string, set: string) => `${FORMAT}/nodes/${kind}/live/${slot}/${set}`,
};

/** The key patterns that a kind of node may read. */
export function readableBy(kind: string): string[] {
  return [keys.artifact('*'), `${FORMAT}/nodes/${kind}/*`];
}

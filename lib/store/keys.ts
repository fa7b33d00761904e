/** Where everything lies in a cluster's bucket. Running nodes and later releases depend on these names. */

export const FORMAT_VERSION = 1;
export const FORMAT = `v${FORMAT_VERSION}`;

/** No node can read below this prefix. */
const PRIVATE = `${FORMAT}/private`;

export const folders = {
  private: `${PRIVATE}/`,
  authorities: `${PRIVATE}/authorities/`,
  signingKeys: `${PRIVATE}/signing-keys/`,
  secrets: `${PRIVATE}/secrets/`,
  memos: `${PRIVATE}/memos/`,
  holders: `${PRIVATE}/holders/`,
  retired: `${PRIVATE}/retired/`,
  workerRoles: `${PRIVATE}/worker-roles/`,
  artifacts: `${FORMAT}/artifacts/`,
  nodes: `${FORMAT}/nodes/`,
  orders: `${FORMAT}/orders/`,
  answers: `${FORMAT}/answers/`,
  turnReports: `${FORMAT}/answers/rotation/`,
  backups: `${FORMAT}/backups/`,
  boots: `${FORMAT}/boots/`,
  status: `${FORMAT}/status/`,
  healer: `${FORMAT}/healer/`,
  loginStatus: `${FORMAT}/status/logins/`,
  addonStatus: `${FORMAT}/status/addons/`,
};

export const keys = {
  cluster: `${FORMAT}/cluster.json`,
  keyring: `${FORMAT}/keyring.json`,

  authority: (name: string, generation: number | '*' = 1) => `${folders.authorities}${name}/${generation}.json`,
  /** One generation of an authority, as signed by an older one. */
  crossCertificate: (name: string, generation: number, signer: number) =>
    `${folders.authorities}${name}/${generation}-by-${signer}.crt`,
  signingKey: (name: string, generation = 1) => `${folders.signingKeys}${name}/${generation}.pem`,
  leafKey: (kind: string, slot: string, name: string) => `${PRIVATE}/leaf-keys/${kind}/${slot}/${name}.pem`,
  secret: (name: string) => folders.secrets + name,
  /** The first answer to a look-up outside the store, such as the digest of an image's tag. Later deploys reuse it. */
  memo: (question: string) => folders.memos + question,
  /** Since when each unhealthy master has been so. */
  health: `${PRIVATE}/health.json`,
  /** A resource of some stack has this revision. */
  holder: (digest: string, resource: string) => `${folders.holders}${digest}/${resource}`,
  /** When a resource last let go of this revision. */
  retired: (digest: string) => folders.retired + digest,
  /** When a deploy last began to publish a revision. */
  published: `${PRIVATE}/published`,
  /** A worker group's own role, which the masters take for a node. */
  workerRole: (holder: string) => `${folders.workerRoles}${holder}.json`,
  /** The store that this one's keys were copied from. */
  origin: `${PRIVATE}/origin.json`,

  artifact: (sha256: string) => folders.artifacts + sha256,
  object: (kind: string, sha256: string) => `${folders.nodes}${kind}/objects/${sha256}`,
  revision: (kind: string, digest: string) => `${folders.nodes}${kind}/revisions/${digest}`,
  liveSet: (kind: string, slot: string, set: string) => `${folders.nodes}${kind}/live/${slot}/${set}`,
  /** Which revision a node boots, where its user data does not say. */
  assignment: (kind: string, name: string) => `${folders.nodes}${kind}/assignments/${name}.json`,

  /** The masters' assignment. */
  rollout: `${folders.nodes}masters/assignments/rollout.json`,
  /** The request that CloudFormation is waiting on. */
  rolloutRequest: `${PRIVATE}/rollout/request.json`,
  /** When a function last drove the rollout. */
  rolloutHeartbeat: `${PRIVATE}/rollout/heartbeat`,
  followerReport: (slot: string) => `${folders.answers}rollout/${slot}.json`,

  /** What a node says of its turn in a rotation. */
  turnReport: (kind: string, instance: string) => `${folders.turnReports}${kind}/${instance}.json`,
  /** What still needs an old generation of a key. */
  dependents: `${folders.status}keys/dependents.json`,

  /** Until when the healer is paused, and when it has lately replaced a master. */
  healerPause: `${folders.healer}pause.json`,
  healerReplacements: `${folders.healer}replacements.json`,

  backupOrder: `${folders.orders}backup.json`,
  restoreOrder: `${folders.orders}restore.json`,
  addonOrders: `${folders.orders}addons.json`,
  answer: (order: string, slot: string) => `${folders.answers}${order}/${slot}.json`,
  backup: (id: string) => `${folders.backups}${id}/backup.json`,
  snapshot: (id: string) => `${folders.backups}${id}/snapshot.db.gz`,
  /** `started` is in seconds since 1970. The seeder spells this key too. */
  boot: (kind: string, started: string, instance: string) => `${folders.boots}${kind}/${started}-${instance}.json`,
  status: (slot: string) => `${folders.status}${slot}.json`,
  loginStatus: (kind: string, instance: string) => `${folders.loginStatus}${kind}/${instance}.json`,
  addonStatus: (name: string) => `${folders.addonStatus}${name}.json`,
};

/** Whose folders in `nodes/` and `boots/` are meant. A group of workers with a role of its own has its own. */
export interface Owner {
  readonly kind: string;
  readonly group?: string;
}

/**
 * The folder name of a kind of node, or of a group with its own folders. No group's name has a dot, and no kind's IAM
 * pattern matches a name with one.
 */
export function folderOf({ kind, group }: Owner): string {
  return group === undefined ? kind : `${kind}.${group}`;
}

/** The key patterns that a kind of node may read. */
export function readableBy(kind: string): string[] {
  const masters = kind === 'masters' ? [folders.orders, folders.backups, `${folders.nodes}addons/`] : [];
  const keyring = kind === 'masters' || kind === 'apiServers' ? [keys.keyring] : [];
  return [...[folders.artifacts, `${folders.nodes}${kind}/`, ...masters].map((folder) => `${folder}*`), ...keyring];
}

/** The key patterns that a kind of node may write. Nothing that a node boots from is among them. */
export function writableBy(kind: string): string[] {
  const masters = kind === 'masters' ? [folders.answers, folders.backups, folders.status] : [];
  const apiServers =
    kind === 'apiServers' ? [folders.loginStatus, folders.turnReports].map((one) => `${one}${kind}/`) : [];
  return [`${folders.boots}${kind}/`, ...masters, ...apiServers].map((folder) => `${folder}*`);
}

/** Where the keys of the keyring lie on a node, and which live sets bring them there. */
import { PATHS } from './conventions';
import type { KeyName } from './keyring';

/** The live sets that follow the keyring. Unlike other live files, their files are read only when a program starts. */
export const KEYS_SET = 'keys';
/**
 * A file of the user's can replace the encryption configuration or the static tokens, so each has a live set that a
 * revision can leave out.
 */
export const ENCRYPTION_SET = 'encryption';
export const WEBHOOK_SET = 'webhook';

export function isKeySet(set: string | undefined): boolean {
  return set === KEYS_SET || set === ENCRYPTION_SET || set === WEBHOOK_SET;
}

/** A rotation restarts whatever reads these. */
export const KEY_FILES = {
  clusterCa: { trusted: `${PATHS.pki}/ca.crt`, signer: `${PATHS.pki}/ca-signer.crt`, key: `${PATHS.pki}/ca.key` },
  etcdCa: { trusted: `${PATHS.pki}/etcd/ca.crt` },
  frontProxyCa: { trusted: `${PATHS.pki}/front-proxy-ca.crt` },
  serviceAccountKey: { trusted: `${PATHS.pki}/sa.pub`, key: `${PATHS.pki}/sa.key` },
  encryptionKey: { key: PATHS.encryption },
} satisfies Record<KeyName, object>;

/** The authorities that can be rotated, by their names in the store. */
export const AUTHORITY_KEYS = { cluster: 'clusterCa', etcd: 'etcdCa', 'front-proxy': 'frontProxyCa' } as const;

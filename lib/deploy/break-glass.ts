import { randomUUID } from 'node:crypto';
import { issueLeaf, type KeyPair } from '../pki/certificates';
import { keys } from '../store/keys';
import { getJson, type Store } from '../store/store';
import { readKeyring } from './keyring';

/** Kubernetes cannot revoke a certificate, so it has to run out. */
const LIFETIME_SECONDS = 3600;

/** An admin's certificate for the caller's own key. Its group needs neither a mapping nor a binding. */
export async function issueBreakGlass(publicKey: string, store: Store): Promise<string> {
  const { signer } = (await readKeyring(store)).keys.clusterCa;
  const authority = await getJson<KeyPair>(store, keys.authority('cluster', signer));
  if (!authority) throw new Error('The cluster has no authority yet');
  const commonName = `kubeseed:break-glass:${randomUUID()}`;
  const profile = { commonName, organization: 'system:masters', lifetimeSeconds: LIFETIME_SECONDS };
  const certificate = await issueLeaf(authority, publicKey, { ...profile, usages: ['client'] });
  console.log(`Issued a certificate for ${commonName}`);
  return certificate;
}

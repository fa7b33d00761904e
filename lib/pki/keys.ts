import { createPublicKey, generateKeyPairSync } from 'node:crypto';

export type KeyType = 'ecdsa' | 'rsa';

/** A new private key, as PKCS #8 PEM. */
export function generateKey(type: KeyType): string {
  const { privateKey } =
    type === 'rsa'
      ? generateKeyPairSync('rsa', { modulusLength: 2048 })
      : generateKeyPairSync('ec', { namedCurve: 'P-256' });
  return privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
}

export function publicKeyOf(key: string): string {
  return createPublicKey(key).export({ type: 'spki', format: 'pem' }).toString();
}

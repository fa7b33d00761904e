import { createAuthority, issueLeaf } from '../../lib/pki/certificates';
import { generateKey } from '../../lib/pki/keys';

/** Throw-away certificates: a root, a valid leaf, an expired one, and a key that belongs to neither. */
export async function certificates() {
  const root = await createAuthority('Example Root');
  const key = generateKey('ecdsa');
  const issue = (lifetimeSeconds) =>
    issueLeaf(root, key, {
      commonName: 'example',
      usages: ['server', 'client'],
      names: ['example.com'],
      lifetimeSeconds,
    });
  return {
    root: root.certificate,
    key,
    valid: await issue(3600),
    expired: await issue(-60),
    otherKey: generateKey('ecdsa'),
  };
}

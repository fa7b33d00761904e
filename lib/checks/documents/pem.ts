import { createPrivateKey, type KeyObject, type X509Certificate } from 'node:crypto';
import { parseCertificates } from '../../plan/pem';
import type { Key } from '../../spec/findings';
import { isDeployTime } from '../../spec/placeholders';
import type { Judge } from './judge';

const hasExpired = ({ validTo }: X509Certificate) => Date.parse(validTo) < Date.now();
const describe = ({ subject, validTo }: X509Certificate) =>
  `${subject.replace(/\n/g, ', ')}, which expired on ${new Date(validTo).toISOString().slice(0, 10)}`;

/** A bundle of roots. Old ones often linger in it, which does no harm as long as one is left. */
export function judgeRoots(judge: Judge, pem: string, at?: Key): void {
  const roots = read(judge, pem, at);
  const expired = roots.filter(hasExpired);
  const code = expired.length === roots.length ? 'certificate-expired' : 'root-expired';
  for (const root of expired) judge.report(code, `holds ${describe(root)}. Replace or remove it`, at);
}

/** A certificate, and the chain after it. Gives back the certificate. */
export function judgeCertificates(judge: Judge, pem: string, at?: Key): X509Certificate | undefined {
  const [leaf] = read(judge, pem, at);
  if (leaf && hasExpired(leaf)) judge.report('certificate-expired', `holds ${describe(leaf)}. Renew it`, at);
  return leaf;
}

/** A certificate and its key. The key is undefined if only the deploy will know it. */
export function judgePair(judge: Judge, certificate: string, key: string | undefined, at?: Key): void {
  const leaf = judgeCertificates(judge, certificate, at);
  if (!leaf || key === undefined || isDeployTime(key)) return;
  const privateKey = parseKey(key);
  if (!privateKey)
    judge.report(
      'certificate-invalid',
      'goes with a key that is not an unencrypted PEM private key. Export it as one',
      at,
    );
  else if (!leaf.checkPrivateKey(privateKey))
    judge.report('certificate-invalid', 'does not match its private key. Give the pair that belongs together', at);
}

function read(judge: Judge, pem: string, at?: Key): X509Certificate[] {
  if (isDeployTime(pem)) return [];
  const certificates = parseCertificates(pem);
  if (!certificates?.length) {
    judge.report(
      'certificate-invalid',
      `holds ${certificates ? 'no' : 'a damaged'} PEM certificate. Export it again, as PEM`,
      at,
    );
  }
  return certificates ?? [];
}

function parseKey(pem: string): KeyObject | undefined {
  try {
    // An empty passphrase keeps OpenSSL from asking for one.
    return createPrivateKey({ key: pem, passphrase: '' });
  } catch {
    return undefined;
  }
}

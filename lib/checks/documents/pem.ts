import { createPrivateKey, createPublicKey, type KeyObject, type X509Certificate } from 'node:crypto';
import { parseCertificates, type PemBlock, pemBlocks, wayOutFor } from '../../plan/pem';
import type { Key } from '../../spec/findings';
import { isDeployTime } from '../../spec/placeholders';
import type { Judge } from './judge';

const hasExpired = ({ validTo }: X509Certificate) => Date.parse(validTo) < Date.now();
const describe = ({ subject, validTo }: X509Certificate) =>
  `${subject.replace(/\n/g, ', ')}, which expired on ${new Date(validTo).toISOString().slice(0, 10)}`;

/**
 * Judges a bundle of root certificates. Expired ones often linger in it, which does no harm as long as a valid one is
 * left.
 */
export function judgeRoots(judge: Judge, pem: string, at?: Key): void {
  const roots = read(judge, pem, at);
  for (const { label } of roots.length > 0 ? pemBlocks(pem).filter((one) => one.label !== 'CERTIFICATE') : [])
    judge.report('input-ignored', `holds a ${label} block, which is not trusted as a root. ${wayOutFor(label)}`, at);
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
  const cause = whyUnseen(key) ?? 'is not an unencrypted PEM private key. Export it as one';
  if (!privateKey) judge.report('certificate-invalid', `goes with a key that ${cause}`, at);
  else if (!leaf.checkPrivateKey(privateKey))
    judge.report('certificate-invalid', 'does not match its private key. Give the pair that belongs together', at);
}

/** The keys by which the API server verifies the tokens of service accounts. */
export function judgePublicKeys(judge: Judge, pem: string): void {
  if (isDeployTime(pem)) return;
  const cause = whyUnseen(pem);
  const noKey = 'holds no RSA or ECDSA key in a form that is read. Convert it with openssl pkey -pubout';
  if (!pemBlocks(pem).some(givesPublicKey)) judge.report('certificate-invalid', cause ?? noKey);
  else if (cause) judge.report('input-ignored', cause);
}

/** client-go's `ParsePublicKeysPEM` reads neither a public key in PKCS #1 nor an ECDSA key in PKCS #8. */
function givesPublicKey({ label, text, isSeenByGo }: PemBlock): boolean {
  if (!isSeenByGo || label === 'RSA PUBLIC KEY' || text.includes('ENCRYPTED')) return false;
  try {
    const type = createPublicKey(text).asymmetricKeyType;
    return type === 'rsa' || (type === 'ec' && label !== 'PRIVATE KEY');
  } catch {
    return false;
  }
}

function read(judge: Judge, pem: string, at?: Key): X509Certificate[] {
  if (isDeployTime(pem)) return [];
  const blocks = pemBlocks(pem);
  const certificates = parseCertificates(blocks.filter(({ isSeenByGo }) => isSeenByGo));
  const cause = whyUnseen(pem);
  if (!certificates || !parseCertificates(blocks))
    judge.report('certificate-invalid', 'holds a damaged PEM certificate. Export it again, as PEM', at);
  else if (certificates.length === 0)
    judge.report('certificate-invalid', cause ?? 'holds no PEM certificate. Export it again, as PEM', at);
  else if (cause) judge.report('input-ignored', cause, at);
  return certificates ?? [];
}

/** Why Go's PEM decoder skips a block that a person can see in the file, with the way out. */
function whyUnseen(pem: string): string | undefined {
  if (pem.includes('-\0B\0E\0G\0I\0N\0')) return 'is saved as UTF-16, which Go does not read. Save it as UTF-8';
  const block = pemBlocks(pem).find(({ isSeenByGo }) => !isSeenByGo);
  if (!block) return undefined;
  const lines = pem.slice(0, block.offset).split('\n');
  const [cause, wayOut] = lines.at(-1)?.endsWith('\ufeff')
    ? ['after a BOM', 'Save the file as UTF-8 without one']
    : /^[ \t]+$/.test(lines.at(-1) ?? '')
      ? ['that is indented', 'Remove the indentation']
      : ['that is malformed', 'Give its BEGIN and END each a line of their own, with only base64 between them'];
  return `has a PEM block ${cause} in line ${lines.length}, which Go passes over. ${wayOut}`;
}

function parseKey(pem: string): KeyObject | undefined {
  const block = pemBlocks(pem).find(({ label, isSeenByGo }) => isSeenByGo && label.endsWith('PRIVATE KEY'));
  try {
    // An empty passphrase keeps OpenSSL from asking for one.
    return block && createPrivateKey({ key: block.text, passphrase: '' });
  } catch {
    return undefined;
  }
}

import 'reflect-metadata'; // @peculiar/x509 needs it to be loaded first.
import * as x509 from '@peculiar/x509';
import { createPrivateKey, webcrypto, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { generateKey, publicKeyOf } from './keys';

/** A certificate and its private key, both PEM. */
export interface KeyPair {
  readonly certificate: string;
  readonly key: string;
}

export interface LeafProfile {
  readonly commonName: string;
  readonly organization?: string;
  readonly usages: readonly ('server' | 'client')[];
  /** DNS names and IP addresses. */
  readonly names?: readonly string[];
  /** Without it, the leaf lasts as long as its authority. */
  readonly lifetimeSeconds?: number;
}

const SIGNING = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const USAGES = { server: x509.ExtendedKeyUsage.serverAuth, client: x509.ExtendedKeyUsage.clientAuth };
const AUTHORITY_YEARS = 20;
const CLOCK_SKEW_MS = 5 * 60_000;
/** Release 0.1.0 read the clock once for each end of a leaf's validity, so its leaves can be a few seconds short. */
const LIFETIME_SLACK_MS = 10_000;

export async function createAuthority(commonName: string): Promise<KeyPair> {
  const key = generateKey('ecdsa');
  const publicKey = new x509.PublicKey(publicKeyOf(key));
  const now = Date.now();
  const notAfter = new Date(now);
  notAfter.setUTCFullYear(notAfter.getUTCFullYear() + AUTHORITY_YEARS);

  const subject = [{ CN: [commonName] }];
  const certificate = await sign(key, now, { subject, issuer: subject, publicKey, notAfter }, [
    new x509.BasicConstraintsExtension(true, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.digitalSignature, true),
    await x509.SubjectKeyIdentifierExtension.create(publicKey),
  ]);
  return { certificate, key };
}

/** An authority's certificate as another authority signs it. Whoever trusts that one then accepts its leaves. */
export async function crossSign(signer: KeyPair, authority: string): Promise<string> {
  const { subjectName: subject, publicKey, extensions } = new x509.X509Certificate(authority);
  const issuer = new x509.X509Certificate(signer.certificate);
  const identity = { subject, issuer: issuer.subjectName, publicKey, notAfter: issuer.notAfter };
  const signerId = await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey);
  return sign(signer.key, Date.now(), identity, [...extensions, signerId]);
}

/** A certificate for the given key, private or public. It never outlasts its authority. */
export async function issueLeaf(authority: KeyPair, key: string, profile: LeafProfile): Promise<string> {
  const issuer = new x509.X509Certificate(authority.certificate);
  const now = Date.now();
  const names = [...new Set(profile.names)].map(
    (value) => ({ type: isIP(value) ? x509.IP : x509.DNS, value }) as const,
  );
  const subject: x509.JsonName = [{ CN: [profile.commonName] }];
  if (profile.organization) subject.unshift({ O: [profile.organization] });
  const identity = {
    subject,
    issuer: issuer.subjectName,
    publicKey: new x509.PublicKey(publicKeyOf(key)),
    notAfter: new Date(expiryOf(now, authority, profile)),
  };
  return sign(authority.key, now, identity, [
    new x509.BasicConstraintsExtension(false, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature | x509.KeyUsageFlags.keyEncipherment, true),
    new x509.ExtendedKeyUsageExtension(profile.usages.map((usage) => USAGES[usage])),
    await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey),
    ...(names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : []),
  ]);
}

/** The same leaf again, for as long as it was first issued for. */
export function renewLeaf(authority: KeyPair, certificate: string): Promise<string> {
  const { subjectName: subject, issuerName: issuer, publicKey, extensions } = new x509.X509Certificate(certificate);
  const { issued, expires } = validityOf(certificate);
  const now = Date.now();
  const notAfter = new Date(expiryOf(now, authority, { lifetimeSeconds: (expires - issued) / 1000 }));
  return sign(authority.key, now, { subject, issuer, publicKey, notAfter }, extensions);
}

/** Whether two certificates say the same of the same key. Their dates and signatures may differ. */
export function isSameLeaf(one: string, other: string): boolean {
  const claimsOf = (certificate: string) => {
    const { subject, publicKey, extensions } = new x509.X509Certificate(certificate);
    return [subject, ...[publicKey, ...extensions].map((part) => part.toString('hex'))].join();
  };
  return claimsOf(one) === claimsOf(other);
}

/** Whether this authority signed a leaf, for the profile's lifetime, and that has not run out. */
export function isCurrent(certificate: string, authority: KeyPair, profile: LeafProfile): boolean {
  const { issued, expires } = validityOf(certificate);
  const shortfall = expiryOf(issued, authority, profile) - expires;
  const isSigned = new X509Certificate(certificate).verify(new X509Certificate(authority.certificate).publicKey);
  return isSigned && shortfall >= 0 && shortfall < LIFETIME_SLACK_MS && Date.now() < expires;
}

/** The certificate that a file starts with, if any. A chain has its authority after it. */
export function leadingCertificate(text: string): string | undefined {
  return /^-----BEGIN CERTIFICATE-----\n[^-]+-----END CERTIFICATE-----\n/.exec(text)?.[0];
}

/** When a certificate of ours begins and ends, in milliseconds since 1970. */
export function validityOf(certificate: string): { issued: number; expires: number } {
  const { notBefore, notAfter } = new x509.X509Certificate(certificate);
  return { issued: notBefore.getTime() + CLOCK_SKEW_MS, expires: notAfter.getTime() };
}

export function issuerOf(certificate: string): string {
  return new x509.X509Certificate(certificate).issuerName.getField('CN').join();
}

function expiryOf(issued: number, authority: KeyPair, profile: Pick<LeafProfile, 'lifetimeSeconds'>): number {
  return Math.min(issued + (profile.lifetimeSeconds ?? Infinity) * 1000, validityOf(authority.certificate).expires);
}

type Identity = Pick<x509.X509CertificateCreateWithKeyParams, 'subject' | 'issuer' | 'publicKey' | 'notAfter'>;

async function sign(signerKey: string, now: number, identity: Identity, extensions: x509.Extension[]): Promise<string> {
  const der = createPrivateKey(signerKey).export({ type: 'pkcs8', format: 'der' });
  const certificate = await x509.X509CertificateGenerator.create({
    ...identity,
    notBefore: new Date(now - CLOCK_SKEW_MS),
    signingAlgorithm: SIGNING,
    signingKey: await webcrypto.subtle.importKey('pkcs8', der, SIGNING, false, ['sign']),
    extensions,
  });
  return `${certificate.toString('pem')}\n`;
}

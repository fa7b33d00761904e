import 'reflect-metadata'; // @peculiar/x509 needs it to be loaded first.
import * as x509 from '@peculiar/x509';
import { createPrivateKey, webcrypto } from 'node:crypto';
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

export async function createAuthority(commonName: string): Promise<KeyPair> {
  const key = generateKey('ecdsa');
  const publicKey = new x509.PublicKey(publicKeyOf(key));
  const notAfter = new Date();
  notAfter.setUTCFullYear(notAfter.getUTCFullYear() + AUTHORITY_YEARS);

  const subject = [{ CN: [commonName] }];
  const certificate = await sign(key, { subject, issuer: subject, publicKey, notAfter }, [
    new x509.BasicConstraintsExtension(true, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.digitalSignature, true),
    await x509.SubjectKeyIdentifierExtension.create(publicKey),
  ]);
  return { certificate, key };
}

/** A certificate for the given key, private or public. It never outlasts its authority. */
export async function issueLeaf(authority: KeyPair, key: string, profile: LeafProfile): Promise<string> {
  const issuer = new x509.X509Certificate(authority.certificate);
  const wanted = Date.now() + (profile.lifetimeSeconds ?? Infinity) * 1000;
  const names = [...new Set(profile.names)].map(
    (value) => ({ type: isIP(value) ? x509.IP : x509.DNS, value }) as const,
  );
  const subject: x509.JsonName = [{ CN: [profile.commonName] }];
  if (profile.organization) subject.unshift({ O: [profile.organization] });
  const identity = {
    subject,
    issuer: issuer.subjectName,
    publicKey: new x509.PublicKey(publicKeyOf(key)),
    notAfter: new Date(Math.min(wanted, issuer.notAfter.getTime())),
  };
  return sign(authority.key, identity, [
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
  const notAfter = new Date(Math.min(Date.now() + expires - issued, validityOf(authority.certificate).expires));
  return sign(authority.key, { subject, issuer, publicKey, notAfter }, extensions);
}

/** Of a certificate of ours, in milliseconds since 1970. */
export function validityOf(certificate: string): { issued: number; expires: number } {
  const { notBefore, notAfter } = new x509.X509Certificate(certificate);
  return { issued: notBefore.getTime() + CLOCK_SKEW_MS, expires: notAfter.getTime() };
}

export function issuerOf(certificate: string): string {
  return new x509.X509Certificate(certificate).issuerName.getField('CN').join();
}

type Identity = Pick<x509.X509CertificateCreateWithKeyParams, 'subject' | 'issuer' | 'publicKey' | 'notAfter'>;

async function sign(signerKey: string, identity: Identity, extensions: x509.Extension[]): Promise<string> {
  const der = createPrivateKey(signerKey).export({ type: 'pkcs8', format: 'der' });
  const certificate = await x509.X509CertificateGenerator.create({
    ...identity,
    notBefore: new Date(Date.now() - CLOCK_SKEW_MS),
    signingAlgorithm: SIGNING,
    signingKey: await webcrypto.subtle.importKey('pkcs8', der, SIGNING, false, ['sign']),
    extensions,
  });
  return `${certificate.toString('pem')}\n`;
}

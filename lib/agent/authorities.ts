import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { parseAuthorityName } from '../protocol/generations';

export function certificatesIn(pem: string): string[] {
  return pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----\n?/g) ?? [];
}

/** The generation of the authority of ours that has signed a certificate, if one has. */
export function issuingGeneration(certificate: string | Buffer): number | undefined {
  return parseAuthorityName(new X509Certificate(certificate).issuer.replace(/^CN=/, ''))?.generation;
}

/** The generations in a file of trusted authorities. */
export function trustedGenerations(path: string): number[] {
  return certificatesIn(readFileSync(path, 'utf8')).flatMap((one) => issuingGeneration(one) ?? []);
}

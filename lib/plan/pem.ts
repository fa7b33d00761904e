import { X509Certificate } from 'node:crypto';
import type { Key } from '../spec/findings';
import type { SeedBuilder } from './seed-builder';

/** The certificates of a PEM bundle. Undefined if one of them is damaged. */
export function parseCertificates(pem: string): X509Certificate[] | undefined {
  const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]*(-----END CERTIFICATE-----)?/g) ?? [];
  try {
    return blocks.map((block) => new X509Certificate(block.replace(/^[ \t]+/gm, '')));
  } catch {
    return undefined;
  }
}

/** A local bundle of roots as clean PEM, with nothing but its certificates. Empty if it is not one. */
export function readRoots({ local, findings }: SeedBuilder, name: string, key: Key): string {
  const raw = local.bytes(name, key);
  if (!raw) return '';
  const certificates = isDer(raw) ? parseCertificates(derToPem(raw)) : parseCertificates(local.text(name, key) ?? '');
  if (!certificates?.length) {
    const cause = certificates ? 'holds no certificate' : 'holds a damaged certificate';
    findings.report('value-invalid', key, `${name} ${cause}. Give a PEM file of CA certificates.`);
  }
  return (certificates ?? []).join('');
}

/** Windows exports certificates as DER: an ASN.1 sequence with a two-byte length. */
function isDer([tag, length]: Buffer): boolean {
  return tag === 0x30 && length === 0x82;
}

function derToPem(der: Buffer): string {
  return `-----BEGIN CERTIFICATE-----\n${der.toString('base64').replace(/.{64}(?=.)/g, '$&\n')}\n-----END CERTIFICATE-----`;
}

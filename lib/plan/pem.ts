import { X509Certificate } from 'node:crypto';
import type { Key } from '../spec/findings';
import type { SeedBuilder } from './seed-builder';

export interface PemBlock {
  /** The words after BEGIN. */
  readonly label: string;
  /** The block by itself, without indentation. */
  readonly text: string;
  readonly offset: number;
  /**
   * Whether Go's parser finds the block. It silently skips one unless the BEGIN and END lines stand alone and the
   * base64 is valid.
   */
  readonly isSeenByGo: boolean;
}

const BLOCK = /-----BEGIN ([A-Z0-9 ]{1,40})-----([^]*?)(?:-----END \1-----|(?=-----BEGIN )|$)/g;
const SOUND_BODY = /^[ \t]*\r?\n(?:[\w-]+:.*\r?\n)*[A-Za-z0-9+/ \t\r\n]*[= \t\r\n]{0,200}(?<=\n)$/;

/** The blocks that a person would see in a text. */
export function pemBlocks(pem: string): PemBlock[] {
  return Array.from(pem.matchAll(BLOCK), ({ 0: whole, 1: label = '', 2: body = '', index: offset }) => {
    const standsAlone =
      (offset === 0 || pem[offset - 1] === '\n') && /^[ \t]*(\r?\n|$)/.test(pem.slice(offset + whole.length));
    const isSeenByGo = standsAlone && whole.endsWith(`-----END ${label}-----`) && SOUND_BODY.test(body);
    return { label, text: whole.replace(/^[ \t]+/gm, ''), offset, isSeenByGo };
  });
}

/** The certificates among some blocks. Undefined if one of them is damaged. */
export function parseCertificates(blocks: readonly PemBlock[]): X509Certificate[] | undefined {
  try {
    return blocks.filter(({ label }) => label === 'CERTIFICATE').map(({ text }) => new X509Certificate(text));
  } catch {
    return undefined;
  }
}

/** What to do about a block in a bundle of roots that is not a CERTIFICATE. */
export function wayOutFor(label: string): string {
  if (label === 'PKCS7') return 'Convert it with openssl pkcs7 -print_certs';
  return label.endsWith(' CERTIFICATE') ? 'Convert it with openssl x509' : 'Remove it';
}

/**
 * Reads a local bundle of CA certificates as clean PEM, without any other text. Empty if the file is not such a bundle.
 */
export function readRoots({ local, findings }: SeedBuilder, name: string, key: Key): string {
  const raw = local.bytes(name, key);
  if (!raw) return '';
  const blocks = pemBlocks(isDer(raw) ? derToPem(raw) : (local.text(name, key) ?? ''));
  const certificates = parseCertificates(blocks);
  if (!certificates?.length) {
    const cause = certificates ? 'holds no certificate' : 'holds a damaged certificate';
    findings.report('value-invalid', key, `${name} ${cause}. Give a PEM file of CA certificates.`);
    return '';
  }
  for (const { label } of blocks.filter((one) => one.label !== 'CERTIFICATE'))
    findings.report('input-ignored', key, `${name} holds a ${label} block, which is left out. ${wayOutFor(label)}.`);
  return certificates.join('');
}

/** Windows exports certificates as DER: an ASN.1 sequence with a two-byte length. */
function isDer([tag, length]: Buffer): boolean {
  return tag === 0x30 && length === 0x82;
}

function derToPem(der: Buffer): string {
  return `-----BEGIN CERTIFICATE-----\n${der.toString('base64').replace(/.{64}(?=.)/g, '$&\n')}\n-----END CERTIFICATE-----`;
}

import { IPv4 } from 'ipaddr.js';

export interface Range {
  /** The first address, as a number. */
  readonly start: number;
  readonly prefix: number;
  readonly size: number;
}

export function parseCidr(text: string): Range | undefined {
  if (!IPv4.isValidCIDRFourPartDecimal(text)) return undefined;
  const [, prefix] = IPv4.parseCIDR(text);
  return { start: toNumber(IPv4.networkAddressFromCIDR(text)), prefix, size: 2 ** (32 - prefix) };
}

/** The address so many steps into a range. Empty if the range is not valid, which is reported elsewhere. */
export function addressAt(cidr: string, offset: number): string {
  const range = parseCidr(cidr);
  return range ? IPv4.parse(String(range.start + Math.min(offset, range.size - 1))).toString() : '';
}

export function contains(cidr: string, address: string): boolean {
  return overlaps(cidr, `${address}/32`);
}

export function overlaps(first: string, second: string): boolean {
  const [a, b] = [parseCidr(first), parseCidr(second)];
  return a !== undefined && b !== undefined && a.start < b.start + b.size && b.start < a.start + a.size;
}

function toNumber(address: IPv4): number {
  return address.octets.reduce((sum, octet) => sum * 256 + octet, 0);
}

/** The small notations inside option values. Each parser gives undefined for what it cannot read. */

export interface Version {
  /** Without a leading `v`. */
  readonly text: string;
  readonly minor: number;
}

export function parseVersion(text: string): Version | undefined {
  const match = /^v?(\d+\.(\d+)\.\d+(-[\w.-]+)?)$/i.exec(text.trim());
  return match?.[1] ? { text: match[1], minor: Number(match[2]) } : undefined;
}

export function minorOf(version: string): number {
  return parseVersion(version)?.minor ?? 0;
}

/** `644`, `0644` or `0o644`, as four octal digits. */
export function parseMode(text: string): string | undefined {
  return /^(?:0o?)?([0-7]{3,4})$/.exec(text.trim())?.[1]?.padStart(4, '0');
}

export function parseOwner(text: string): { uid: number; gid: number } | undefined {
  const [, uid, gid] = /^(\d{1,9}):(\d{1,9})$/.exec(text.trim().replaceAll('root', '0')) ?? [];
  return uid && gid ? { uid: Number(uid), gid: Number(gid) } : undefined;
}

/** `90s`, `10m30s`, `12h` or `7d`, in seconds. */
export function parseDuration(text: string): number | undefined {
  const match = /^(?=.)(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?$/.exec(text.replaceAll(' ', ''));
  if (!match) return undefined;
  return [86_400, 3600, 60, 1].reduce((sum, unit, index) => sum + unit * Number(match[index + 1] ?? 0), 0);
}

export function parseS3Uri(uri: string): { bucket: string; key: string } | undefined {
  const [, bucket, key] = /^s3:\/\/([^/]+)\/(.*[^/])$/.exec(uri) ?? [];
  return bucket && key ? { bucket, key } : undefined;
}

/** Whether Go's url.Parse takes a text. Unlike JavaScript's URL, it neither drops nor escapes what does not belong. */
export function isGoUrl(text: string): boolean {
  const [, scheme, rest = ''] = /^([a-z][a-z\d+.-]*:)?([^?#]*)/i.exec(text) ?? [];
  if (/\p{Cc}/u.test(text)) return false;
  if (!rest.startsWith('/')) return scheme !== undefined || !/^[^/]*:/.test(rest);
  const authority = /^\/\/([^/]*)/.exec(rest)?.[1] ?? '';
  const port = /:([^:@\]]*)$/.exec(authority)?.[1] ?? '';
  return !/[\s\\^`{|}]/.test(authority) && /^\d*$/.test(port) && !/%(?![\da-f]{2})/i.test(rest);
}

export type Architecture = 'amd64' | 'arm64';

/** Graviton families have a `g` after their generation, except for the first, a1. */
export function architectureOf(instanceType: string): Architecture {
  return /^(a1|[a-z]+\d+g[a-z-]*)\./.test(instanceType) ? 'arm64' : 'amd64';
}

/**
 * A role's sessions do not carry its path, so a mapping only matches without it:
 * kubernetes-sigs/aws-iam-authenticator#268.
 */
export function withoutRolePath(arn: string): string {
  return arn.replace(/^(arn:.*:role)\/.*\/([^/]+)$/, '$1/$2');
}

const POWERS = { n: -3, u: -2, m: -1, '': 0, k: 1, K: 1, M: 2, G: 3, T: 4, P: 5, E: 6 };
const QUANTITY = /^([-+]?(?:\d+\.?\d*|\.\d+))(?:([KMGTPE])i|([numkMGTPE])|[eE]([-+]?\d+))?$/;

/** A Kubernetes quantity, such as `500m` or `4Gi`. */
export function parseQuantity(text: string): number | undefined {
  const [, digits, binary, decimal = '', exponent = '0'] = QUANTITY.exec(text) ?? [];
  if (!digits) return undefined;
  const scale = (binary ? 1024 : 1000) ** POWERS[(binary ?? decimal) as keyof typeof POWERS];
  return Number(digits) * scale * 10 ** Number(exponent);
}

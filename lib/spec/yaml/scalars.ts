/** Scalars as go-yaml v2 resolves them and sigs.k8s.io/yaml turns them into JSON. It is neither YAML 1.1 nor 1.2. */
import { isUtf8 } from 'node:buffer';

/** An integer is a bigint, and a float a number. */
export type Resolved = string | boolean | bigint | number | null;

const WORDS = new Map(
  (
    [
      [true, 'y Y yes Yes YES true True TRUE on On ON'],
      [false, 'n N no No NO false False FALSE off Off OFF'],
      [null, ' ~ null Null NULL'],
      [NaN, '.nan .NaN .NAN'],
      [Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'],
      [-Infinity, '-.inf -.Inf -.INF'],
    ] as const
  ).flatMap(([value, words]) => words.split(' ').map((word): [string, Resolved] => [word, value])),
);

const INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|[1-9]\d*|0)$/i;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const INT64_END = 2n ** 63n;

/** What a scalar without quotes means. Dates and 12:30 stay text. */
export function resolvePlain(text: string): Resolved {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (!/^[-+.\d]/.test(text)) return text;
  // After a leading dot, an underscore has to stand between digits.
  const compact = text.replace(text.startsWith('.') ? /(?<=\d)_(?=\d)/g : /_/g, '');
  return integerOf(compact) ?? (FLOAT.test(compact) && Number.isFinite(Number(compact)) ? Number(compact) : text);
}

function integerOf(text: string): bigint | undefined {
  // go-yaml also takes a sign after 0b.
  const [, sign, digits] = INTEGER.exec(text.replace(/^0b([-+])/, '$10b')) ?? [];
  if (digits === undefined) return undefined;
  const size = BigInt(digits.replace(/^0(?=\d)/, '0o'));
  if (sign === '-') return size <= INT64_END ? -size : undefined;
  return size < (sign ? INT64_END : 2n * INT64_END) ? size : undefined;
}

const only = (type: string) => (text: string) => {
  const value = resolvePlain(text);
  return typeof value === type ? value : undefined;
};

/** The tags that go-yaml knows. Each gives undefined for text that does not fit it. */
export const SCALAR_TAGS = new Map<string, (text: string) => Resolved | undefined>([
  ['!', (text) => text],
  ['!!str', (text) => text],
  ['!!null', only('object')],
  ['!!bool', only('boolean')],
  ['!!int', only('bigint')],
  ['!!float', floatOf],
  ['!!timestamp', (text) => (/^\d{4}-\d\d?-\d\d?/.test(text) ? text : undefined)],
  ['!!binary', binaryOf],
]);

function floatOf(text: string): number | undefined {
  const value = resolvePlain(text);
  return typeof value === 'number' || typeof value === 'bigint' ? Number(value) : undefined;
}

/** JSON has no bytes, so they become text, with a replacement character for each one that is not UTF-8. */
function binaryOf(text: string): string | undefined {
  const base64 = text.replace(/[\r\n]/g, '');
  if (!/^[A-Za-z0-9+/]*={0,2}$/.test(base64) || base64.length % 4 !== 0) return undefined;
  const sequences = /[\xc0-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf7][\x80-\xbf]{3}|[\x80-\xff]/g;
  return atob(base64).replace(sequences, (sequence) => {
    const bytes = Buffer.from(sequence, 'latin1');
    return isUtf8(bytes) ? bytes.toString() : '\ufffd'.repeat(bytes.length);
  });
}

/** The JSON key that a scalar becomes. Undefined for those that Kubernetes refuses. */
export function keyOf(value: Resolved): string | undefined {
  if (value === null || (typeof value === 'bigint' && value >= INT64_END)) return undefined;
  return typeof value === 'number' ? formatFloat32(Math.fround(value)) : String(value);
}

/** As Go's `strconv.FormatFloat(value, 'g', -1, 32)`, with YAML's words for what is not finite. */
function formatFloat32(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? '.nan' : value > 0 ? '.inf' : '-.inf';
  if (Object.is(value, -0)) return '-0';
  let decimals = 0;
  while (Math.fround(Number(value.toExponential(decimals))) !== value) decimals++;
  // Exactly between two, Go rounds to the even one, and JavaScript up.
  const exact = value.toExponential(decimals + 1);
  const isTie = Number(exact) === value && /[02468]5e/.test(exact);
  const shortest = isTie ? exact.replace('5e', 'e') : value.toExponential(decimals);
  const exponent = Number(shortest.split('e')[1]);
  return exponent < -4 || exponent >= 6 ? shortest.replace(/(?<=e[-+])\d$/, '0$&') : String(Number(shortest));
}

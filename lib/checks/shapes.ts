/** Checks a parsed document against the Go type that it is decoded into. */
import { isLargeInteger, isMapping, toBigInt } from '../spec/data';
import { closestTo, type Key } from '../spec/findings';
import { isDeployTime } from '../spec/placeholders';
import { isDuration, isQuantity } from './notations';

const isWithin = (least: bigint, beyond: bigint) => (value: unknown) => {
  const integer = isLargeInteger(value) ? toBigInt(value) : Number.isInteger(value) && BigInt(Number(value));
  return integer !== false && integer >= least && integer < beyond;
};
const isInt32 = isWithin(-(2n ** 31n), 2n ** 31n);
const isNumber = (value: unknown) => typeof value === 'number' || isLargeInteger(value);
const isText = (test: (text: string) => unknown) => (value: unknown) =>
  typeof value === 'string' && (isDeployTime(value) || Boolean(test(value)));
const isTime = isText((text) => /^\d{4}-\d\d-\d\dT\d\d?:\d\d:\d\d([.,]\d+)?(Z|[-+]\d\d:\d\d)$/.test(text));

const SCALARS = {
  any: [() => true, 'anything'],
  string: [isText(() => true), 'a string'],
  boolean: [(value) => typeof value === 'boolean', 'true or false'],
  number: [isNumber, 'a number'],
  int32: [isInt32, 'a whole number of 32 bits'],
  int64: [isWithin(-(2n ** 63n), 2n ** 63n), 'a whole number'],
  unsigned: [isWithin(0n, 2n ** 64n), 'a whole number, 0 or more'],
  'int-or-string': [(value) => typeof value === 'string' || isInt32(value), 'a whole number or a string'],
  duration: [isText(isDuration), 'a duration with a unit no larger than hours, such as 90s'],
  'duration-or-number': [(value) => Number.isInteger(value) || isText(isDuration)(value), 'a duration, such as 5s'],
  quantity: [
    (value) => isNumber(value) || isText((text) => isQuantity(text.trim()))(value),
    'a quantity, such as 500m, 2 or 4Gi',
  ],
  bytes: [(value) => Array.isArray(value) || isText(decodeBase64)(value), 'base64'],
  time: [isTime, 'a time, such as 2030-01-31T12:00:00Z'],
} satisfies Record<string, [test: (value: unknown) => boolean, expected: string]>;

export type Scalar = keyof typeof SCALARS;

/** A scalar's type, a list of one shape, or a mapping's fields. The field `*` stands for any key. */
export type Shape = Scalar | readonly [Shape] | Fields;

export interface Fields {
  readonly [field: string]: Shape;
}

export interface ShapeFault {
  readonly at: Key;
  /** A wrong type stops every reader. An unknown field stops only a strict one. */
  readonly kind: 'wrong-type' | 'unknown-field';
  /** The rest of a sentence that starts with the place, without its full stop. It quotes no value. */
  readonly message: string;
}

export function shapeFaults(value: unknown, shape: Shape, at: Key = []): ShapeFault[] {
  const wrong = (expected: string): ShapeFault[] => [{ at, kind: 'wrong-type', message: `must be ${expected}` }];
  // Go leaves a field as it is when it is given null.
  if (value == null) return [];
  if (typeof shape === 'string') {
    const [test, expected] = SCALARS[shape];
    return test(value) ? [] : wrong(expected + quoteAdvice(value, shape));
  }
  if (isList(shape))
    return Array.isArray(value) ? value.flatMap((item, i) => shapeFaults(item, shape[0], [...at, i])) : wrong('a list');
  if (!isMapping(value)) return wrong('a mapping');

  return Object.entries(value).flatMap(([field, inner]) => {
    const known = Object.hasOwn(shape, field) ? shape[field] : shape['*'];
    if (known) return shapeFaults(inner, known, [...at, field]);
    const wayOut = closestTo(field, Object.keys(shape)).slice(0, -1) || ' Remove it';
    return { at: [...at, field], kind: 'unknown-field', message: `is not a known field.${wayOut}` };
  });
}

export function isList(shape: Shape): shape is readonly [Shape] {
  return Array.isArray(shape);
}

function quoteAdvice(value: unknown, shape: Scalar): string {
  if (shape === 'string') return isMapping(value) || Array.isArray(value) ? '' : '. Quote it';
  const isQuoted = typeof value === 'string' && /^(true|false|-?[\d.]+)$/.test(value);
  return isQuoted && /^(boolean|number|int\d\d|unsigned)$/.test(shape) ? ', without quotes' : '';
}

/** As Go reads it: padded, and with nothing but line breaks in between. */
export function decodeBase64(text: string): Buffer | undefined {
  const compact = text.replace(/[\r\n]/g, '');
  return /^[A-Za-z0-9+/]*={0,2}$/.test(compact) && compact.length % 4 === 0
    ? Buffer.from(compact, 'base64')
    : undefined;
}

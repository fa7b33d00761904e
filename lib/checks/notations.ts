/** Values as Go and Kubernetes parse them from text. Each parser gives undefined for what they would reject. */
import { parseQuantity } from '../spec/values';

const NUMBER = String.raw`(?:\d+\.?\d*|\.\d+)`;
const UNITS = { ns: 1e-9, us: 1e-6, µs: 1e-6, μs: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600 };
const PART = new RegExp(`(${NUMBER})(${Object.keys(UNITS).join('|')})`, 'g');
const DURATION = new RegExp(`^[-+]?(0|(${PART.source})+)$`);

export function parseSeconds(text: string): number | undefined {
  if (!DURATION.test(text)) return undefined;
  const parts = [...text.matchAll(PART)].map(([, amount, unit]) => Number(amount) * UNITS[unit as keyof typeof UNITS]);
  return (text.startsWith('-') ? -1 : 1) * parts.reduce((sum, part) => sum + part, 0);
}

export function parseBoolean(text: string): boolean | undefined {
  if (/^(1|t|T|true|TRUE|True)$/.test(text)) return true;
  return /^(0|f|F|false|FALSE|False)$/.test(text) ? false : undefined;
}

/** A flag's whole number, which may be hexadecimal, octal or binary. */
export function parseInteger(text: string): number | undefined {
  const [, sign, digits] = /^([-+]?)([1-9](?:_?\d)*|0[0-7_]*|0x[\da-f_]+|0o[0-7_]+|0b[01_]+)$/i.exec(text) ?? [];
  if (!digits) return undefined;
  return (sign === '-' ? -1 : 1) * Number(digits.replaceAll('_', '').replace(/^0(?=\d)/, '0o'));
}

export function parseFloating(text: string): number | undefined {
  return new RegExp(`^[-+]?${NUMBER}([eE][-+]?\\d+)?$`).test(text) ? Number(text) : undefined;
}

export const isDuration = (text: string) => parseSeconds(text) !== undefined;

/** A quantity as Kubernetes reads it, for which a unit without digits is 0. */
export const parseAmount = (text: string) => parseQuantity(text.replace(/^(?=[a-z]+$)/i, '0'));
export const isQuantity = (text: string) => parseAmount(text) !== undefined;

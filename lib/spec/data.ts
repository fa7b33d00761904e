/** Helpers for parsed documents, whose shape is not known yet. */

export type Mapping = Record<string, unknown>;

/**
 * The key under which a large integer keeps its digits. It has half a surrogate pair, which is not Unicode, so no
 * document can have this key itself.
 */
const DIGITS = '\ud800digits';

/** An integer beyond 2^53, which a number would round. Unlike a bigint, it survives the JSON of a plan or a seed. */
export interface LargeInteger {
  readonly [DIGITS]: string;
}

export function isLargeInteger(value: unknown): value is LargeInteger {
  return typeof value === 'object' && value !== null && DIGITS in value;
}

export function fromBigInt(integer: bigint): number | LargeInteger {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : { [DIGITS]: String(integer) };
}

export function toBigInt(integer: LargeInteger): bigint {
  return BigInt(integer[DIGITS]);
}

export function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !isLargeInteger(value);
}

/** The values at a dotted path, in which `*` stands for every item of a list. What is absent is left out. */
export function select(value: unknown, path: string): unknown[] {
  return selectWithKeys(value, path).map(([found]) => found);
}

export function selectStrings(value: unknown, path: string): string[] {
  return select(value, path).filter((found) => typeof found === 'string');
}

export function selectMappings(value: unknown, path: string): Mapping[] {
  return select(value, path).filter(isMapping);
}

export function selectWithKeys(root: unknown, path: string): [unknown, (string | number)[]][] {
  let found: [unknown, (string | number)[]][] = [[root, []]];
  for (const step of path.split('.')) {
    found = found.flatMap(([value, key]): typeof found => {
      if (step === '*') return Array.isArray(value) ? value.map((item, index) => [item, [...key, index]]) : [];
      return isMapping(value) && value[step] != null ? [[value[step], [...key, step]]] : [];
    });
  }
  return found;
}

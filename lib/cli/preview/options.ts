/** A walk over any two trees of values. It knows no option by name, so it can leave none out. */
import { isDeepStrictEqual } from 'node:util';
import { isMapping, type Mapping } from '../../spec/data';
import { actionOf, type Difference, differences, numbered } from './differences';

/** The fields that tell a list's items apart. An item with none of them is known by its place. */
const IDENTIFIERS = ['name', 'path', 'roleArn', 'userArn', 'user', 'id'];

export function treeDifferences(from: unknown, to: unknown, name = ''): Difference<unknown>[] {
  if (isDeepStrictEqual(from, to)) return [];
  if (isMapping(from ?? {}) && isMapping(to ?? {})) {
    const inner = differences(Object.entries((from ?? {}) as Mapping), Object.entries((to ?? {}) as Mapping));
    return inner.flatMap((one) => treeDifferences(one.from, one.to, name ? `${name}.${one.name}` : one.name));
  }
  if (Array.isArray(from ?? []) && Array.isArray(to ?? []))
    return listDifferences((from ?? []) as unknown[], (to ?? []) as unknown[], name);
  return [{ action: actionOf(from, to), name, from, to }];
}

function listDifferences(before: unknown[], after: unknown[], name: string): Difference<unknown>[] {
  const [old, next] = [identified(before), identified(after)];
  const items = differences(old, next).flatMap(({ name: id, ...one }) => {
    if (!isMapping(one.from ?? one.to)) return { ...one, name };
    return one.action === 'changed'
      ? treeDifferences(one.from, one.to, `${name}[${id}]`)
      : { ...one, name: `${name}[${id}]` };
  });
  const kept = (ours: typeof old, theirs: typeof old) => [...ours.keys()].filter((id) => theirs.has(id));
  const [from, to] = [kept(old, next), kept(next, old)];
  return isDeepStrictEqual(from, to) ? items : [...items, { action: 'changed', name, from, to }];
}

function identified(items: unknown[]): Map<string, unknown> {
  const idOf = (item: unknown, index: number) =>
    isMapping(item) ? (IDENTIFIERS.map((field) => item[field]).find((id) => typeof id === 'string') ?? index) : item;
  return new Map(numbered(items.map((item, index) => [String(idOf(item, index)), item])));
}

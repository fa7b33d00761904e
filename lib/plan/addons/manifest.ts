import { readDocuments } from '../../spec/assets';
import type { Mapping } from '../../spec/data';

const BLANK = /<<(\w+)>>/g;

/**
 * The objects of `assets/manifests/NAME.yaml`, with each `<<blank>>` filled in. A blank that is a whole value takes any
 * data, such as a number or a list, and one inside a text takes text. Blanks and values have to match one for one.
 */
export function manifest(name: string, values: Readonly<Record<string, unknown>> = {}): Mapping[] {
  const unused = new Set(Object.keys(values));
  const valueOf = (blank: string) => {
    if (values[blank] === undefined) throw new Error(`The manifest ${name} has <<${blank}>>, which was given no value`);
    unused.delete(blank);
    return values[blank];
  };
  const textOf = (_: string, blank: string) => {
    const given = valueOf(blank);
    if (typeof given !== 'string') throw new Error(`In the manifest ${name}, <<${blank}>> takes only text`);
    return given;
  };

  const objects = JSON.parse(JSON.stringify(readDocuments(name)), (_, found: unknown) => {
    if (typeof found !== 'string') return found;
    const [, whole] = /^<<(\w+)>>$/.exec(found) ?? [];
    return whole ? structuredClone(valueOf(whole)) : found.replace(BLANK, textOf);
  }) as Mapping[];
  if (unused.size > 0) throw new Error(`The manifest ${name} has no blank for ${[...unused].join(', ')}`);
  return objects;
}

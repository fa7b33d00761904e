import { isMapping, type Mapping } from '../spec/data';

/** Field by field. A list takes the place of the one below it, and an empty field leaves a mapping as it is. */
export function merged(base: Mapping, top: Mapping): Mapping {
  const entries = Object.entries(top).map(([field, value]): [string, unknown] => {
    const [below, above] = [base[field], value ?? {}];
    return [field, isMapping(below) && isMapping(above) ? merged(below, above) : value];
  });
  return { ...base, ...Object.fromEntries(entries) };
}

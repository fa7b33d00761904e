import { isMapping, type Mapping } from '../spec/data';

/**
 * Merges `top` over `base`, field by field. A list replaces the base's list, and an empty field leaves the base's
 * mapping as it is.
 */
export function merged(base: Mapping, top: Mapping): Mapping {
  const entries = Object.entries(top).map(([field, value]): [string, unknown] => {
    const [below, above] = [base[field], value ?? {}];
    return [field, isMapping(below) && isMapping(above) ? merged(below, above) : value];
  });
  return { ...base, ...Object.fromEntries(entries) };
}

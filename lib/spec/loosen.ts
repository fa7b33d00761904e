import { isMapping } from './data';
import { dereference, type Schema } from './schema';

/**
 * Turns YAML as people type it into the types that the schema asks for. Every scalar arrives as its spelling.
 * What fits no reading is left alone, for validation to report.
 */
export function loosen(value: unknown, reference: Schema): unknown {
  const schema = dereference(reference);
  switch (schema.type) {
    case 'object':
      return isMapping(value) ? Object.fromEntries(loosenEntries(value, schema)) : value;
    case 'array':
      return [value].flat().map((item) => loosen(item, schema.items ?? {}));
    case 'integer':
      return typeof value === 'string' && /^[-+]?\d+(\.0+)?$/.test(value.trim()) ? Number(value) : value;
    case 'boolean':
      return typeof value === 'string' ? (BOOLEANS.get(value.toLowerCase()) ?? value) : value;
    default:
      return value;
  }
}

const BOOLEANS = new Map([
  ...['true', 'yes', 'on'].map((word) => [word, true] as const),
  ...['false', 'no', 'off'].map((word) => [word, false] as const),
]);

function loosenEntries(mapping: Record<string, unknown>, schema: Schema): [string, unknown][] {
  return Object.entries(mapping).flatMap(([name, value]): [string, unknown][] => {
    if (schema.additionalProperties) return [[name, asText(value)]];

    const property = schema.properties && Object.hasOwn(schema.properties, name) && schema.properties[name];
    // An x- key is a place to keep anchors.
    if (!property) return name.startsWith('x-') ? [] : [[name, value]];
    return value === null ? [] : [[name, loosen(value, property)]];
  });
}

/** A flag that takes `a,b` or `a=1,b=2` is often written as a list or a mapping. */
function asText(value: unknown): unknown {
  const pairs = isMapping(value)
    ? Object.entries(value)
    : Array.isArray(value)
      ? value.map((item: unknown) => [item])
      : [];
  const isFlat = pairs.length > 0 && pairs.flat().every((part) => typeof part === 'string');
  return isFlat ? pairs.map((pair) => pair.join('=')).join(',') : value;
}

import type { ErrorObject, ValidateFunction } from 'ajv';
import { createRequire } from 'node:module';
import { builtPath } from './assets';
import type { Mapping } from './data';
import { closestTo, type Findings, formatKey, type Key } from './findings';
import type { ClusterFile } from './options';
import type { Schema } from './schema';

const TYPES: Partial<Record<string, string>> = {
  object: 'a mapping of keys to values',
  array: 'a list',
  string: 'text (in YAML, quote what starts with { or [, and write "" for nothing)',
  integer: 'a whole number',
  boolean: 'true or false',
};

/**
 * Validates options against the schema. A wrong key is reported and then left out, so that the checks can still judge
 * the rest. Returns undefined if leaving keys out does not make the options valid, as when a list's item lacks a
 * required key.
 */
export function checkStructure(input: unknown, findings: Findings): ClusterFile | undefined {
  const isValid = createRequire(__filename)(builtPath('validate.js')) as ValidateFunction<ClusterFile>;
  const options: unknown = structuredClone(input);
  if (isValid(options)) return options;

  const broken = (isValid.errors ?? []).map((error) => report(error, keyOf(error, options), findings));
  for (const key of broken) remove(options, key);
  return isValid(options) ? options : undefined;
}

/** Reports an error, and returns the key that has to go because of it. */
function report(error: ErrorObject, key: Key, findings: Findings): Key {
  const params = error.params as Record<string, string>;
  const name = formatKey(key) || 'The cluster';

  if (params.additionalProperty !== undefined) {
    const unknown = [...key, params.additionalProperty];
    const known = Object.keys((error.parentSchema as Schema).properties ?? {});
    const wayOut = closestTo(params.additionalProperty, known) || ` The keys here are ${known.join(', ')}.`;
    findings.report('key-unknown', unknown, `${formatKey(unknown)} is not a known key.${wayOut}`);
    return unknown;
  }
  if (params.missingProperty !== undefined) {
    findings.report('key-missing', key, `${name} needs ${params.missingProperty}. Add it.`);
  } else if (error.keyword === 'enum') {
    findings.report('value-invalid', key, `${name} must be one of ${(error.schema as string[]).join(', ')}.`);
  } else {
    const expected = TYPES[params.type ?? ''];
    findings.report('value-invalid', key, `${name} ${expected ? `must be ${expected}` : String(error.message)}.`);
  }
  return key;
}

function keyOf(error: ErrorObject, root: unknown): Key {
  const key: (string | number)[] = [];
  for (const step of error.instancePath.split('/').slice(1)) {
    key.push(Array.isArray(valueAt(root, key)) ? Number(step) : step.replaceAll('~1', '/').replaceAll('~0', '~'));
  }
  return key;
}

function remove(root: unknown, key: Key): void {
  const last = key.at(-1);
  // Taking out a list's item would shift the keys of those after it.
  if (typeof last === 'string') Reflect.deleteProperty(valueAt(root, key.slice(0, -1)) ?? {}, last);
}

function valueAt(root: unknown, key: Key): Mapping | undefined {
  return key.reduce((value, step) => value?.[step] as Mapping | undefined, root as Mapping | undefined);
}

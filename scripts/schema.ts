import { writeFileSync } from 'node:fs';
import { createGenerator } from 'ts-json-schema-generator';
import { isMapping } from '../lib/spec/data';

/** The JSON Schema of `cluster.yaml`, from the types and their comments. */
export function generateSchema(): string {
  const generator = createGenerator({ path: 'lib/spec/options/index.ts', skipTypeCheck: true, topRef: false });
  const schema = { ...generator.createSchema('ClusterFile'), patternProperties: { '^x-': {} } };
  return `${JSON.stringify(schema, forEditors, 2)}\n`;
}

function forEditors(key: string, value: unknown): unknown {
  // A @default tag is prose for people; editors would insert it as the value.
  if (key === 'default') return undefined;
  // A file cannot hold a CDK object.
  if (key === 'RoleReference' || (isMapping(value) && value.$ref === '#/definitions/RoleReference')) return undefined;
  // The reader takes any scalar by its spelling, so an editor must not mark 50 or true where text is wanted.
  return key === 'type' && value === 'string' ? ['string', 'number', 'boolean'] : value;
}

if (require.main === module) writeFileSync('assets/cluster.schema.json', generateSchema());

import { writeFileSync } from 'node:fs';
import { createGenerator } from 'ts-json-schema-generator';

/** The JSON Schema of `cluster.yaml`, from the types and their comments. */
export function generateSchema(): string {
  const generator = createGenerator({ path: 'lib/spec/options/index.ts', skipTypeCheck: true, topRef: false });
  // A @default tag here is prose for people; editors would insert it as the value.
  const schema = JSON.stringify(generator.createSchema('ClusterFile'), (key, value: unknown) =>
    key === 'default' ? undefined : value,
  );
  return `${JSON.stringify(JSON.parse(schema), null, 2)}\n`;
}

if (require.main === module) writeFileSync('assets/cluster.schema.json', generateSchema());

import { writeFileSync } from 'node:fs';
import {
  createFormatter,
  createParser,
  createProgram,
  DEFAULT_CONFIG,
  NeverType,
  SchemaGenerator,
  type SubNodeParser,
} from 'ts-json-schema-generator';

/** A file cannot hold a CDK object, and the generator leaves out a property whose type is `never`. */
const WITHOUT_CDK_OBJECTS: SubNodeParser = {
  supportsNode: (node) => node.pos >= 0 && node.getText() === 'IRole | RoleReference',
  createType: () => new NeverType(),
};

/** The JSON Schema of `cluster.yaml`, from the types and their comments. */
export function generateSchema(): string {
  const config = { ...DEFAULT_CONFIG, path: 'lib/spec/options/index.ts', skipTypeCheck: true, topRef: false };
  const program = createProgram(config);
  const parser = createParser(program, config, (parsers) => parsers.addNodeParser(WITHOUT_CDK_OBJECTS));
  const generator = new SchemaGenerator(program, parser, createFormatter(config), config);
  const schema = { ...generator.createSchema('ClusterFile'), patternProperties: { '^x-': {} } };
  return `${JSON.stringify(schema, forEditors, 2)}\n`;
}

function forEditors(key: string, value: unknown): unknown {
  // A @default tag is prose for people; editors would insert it as the value.
  if (key === 'default') return undefined;
  // The reader takes any scalar by its spelling, so an editor must not mark 50 or true where text is wanted.
  return key === 'type' && value === 'string' ? ['string', 'number', 'boolean'] : value;
}

if (require.main === module) writeFileSync('assets/cluster.schema.json', generateSchema());

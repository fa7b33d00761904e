import { readAsset } from './assets';

/** The part of JSON Schema that the option types generate. */
export interface Schema {
  readonly $ref?: string;
  readonly type?: string;
  readonly items?: Schema;
  readonly properties?: Record<string, Schema>;
  readonly additionalProperties?: Schema | false;
  readonly required?: string[];
  readonly definitions?: Record<string, Schema>;
}

/** The file lets editors take any scalar for text. Once the YAML is read, text is text. */
export const clusterSchema = JSON.parse(readAsset('cluster.schema.json'), (key, value: unknown) =>
  key === 'type' && Array.isArray(value) ? 'string' : value,
) as Schema;

export function dereference(schema: Schema): Schema {
  return clusterSchema.definitions?.[schema.$ref?.split('/').pop() ?? ''] ?? schema;
}

import { type Document, LineCounter, parseAllDocuments, stringify, type Tags } from 'yaml';
import { LIMITS } from './limits';

/** The message never quotes the text, which may be secret. */
export class YamlError extends Error {
  constructor(
    message: string,
    readonly position = '1:1',
    readonly code: 'yaml-invalid' | 'limit-exceeded' = 'yaml-invalid',
  ) {
    super(message);
  }
}

const DIALECTS = {
  // Every scalar keeps its spelling, so that 0644 and 1.30 reach the schema as they were typed.
  literal: { schema: 'failsafe', customTags: ['null'] as Tags, merge: true },
  // Kubernetes reads YAML 1.1, but leaves dates and 12:30 as strings.
  kubernetes: {
    version: '1.1',
    customTags: (tags: Tags) =>
      tags.filter((tag) => typeof tag === 'string' || !(tag.format === 'TIME' || tag.tag.endsWith('timestamp'))),
  },
} as const;

const HINTS: Partial<Record<string, string>> = {
  TAB_AS_INDENT: 'a tab is used for indentation. Use spaces',
  DUPLICATE_KEY: 'a key stands twice. Keep one, or merge the two',
  BAD_INDENT: 'the indentation does not line up, or a bracket is not closed',
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is off, or a value with ": " in it needs quotes',
  MISSING_CHAR: 'a quote, comma, colon or dash is missing',
  MULTILINE_IMPLICIT_KEY: 'a key lacks its colon, or the space after it',
};

export interface ParsedYaml {
  /** The documents that are not empty. */
  readonly values: unknown[];
  readonly documents: Document[];
  /** `line:column` of an offset. */
  readonly position: (offset: number) => string;
}

export function parseYaml(text: string, dialect: keyof typeof DIALECTS = 'kubernetes'): ParsedYaml {
  const lineCounter = new LineCounter();
  const position = (offset: number) => {
    const { line, col } = lineCounter.linePos(offset);
    return `${line}:${col}`;
  };
  const parsed = parseAllDocuments(text, { ...DIALECTS[dialect], lineCounter, prettyErrors: false, logLevel: 'error' });

  const [error] = parsed.flatMap((document) => document.errors);
  if (error?.code === 'RESOURCE_EXHAUSTION') throw tooDeep();
  if (error) throw new YamlError(`is not valid YAML: ${causeOf(error.code, text)}.`, position(error.pos[0]));

  const filled = parsed
    .map((document) => ({ document, value: toValue(document) }))
    .filter(({ value }) => value != null);
  return { values: filled.map(({ value }) => value), documents: filled.map(({ document }) => document), position };
}

/** YAML that Kubernetes reads back as the same data. */
export function stringifyYaml(documents: readonly unknown[]): string {
  const options = { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false } as const;
  return documents.map((document) => stringify(document, options)).join('---\n');
}

function causeOf(code: string, text: string): string {
  if (/^```/m.test(text)) return 'it has a Markdown fence. Remove the lines of backticks';
  if (/(^ *|:)\u00a0/m.test(text))
    return 'it has a no-break space, as text copied from a web page does. Use a plain one';
  return HINTS[code] ?? `${code.toLowerCase().replaceAll('_', ' ')}. Quote a value with : # { [ or *`;
}

function toValue(document: Document): unknown {
  let value: unknown;
  try {
    // Aliases share their target here, so a bomb costs nothing until measure() walks it.
    value = document.toJS({ maxAliasCount: -1 });
  } catch (error) {
    if (error instanceof RangeError) throw tooDeep();
    throw new YamlError('is not valid YAML: an alias names no earlier anchor, or merges what is not a mapping.');
  }
  measure(value, 0, { values: 0 });
  return value;
}

function measure(value: unknown, depth: number, count: { values: number }): void {
  if (depth > LIMITS.yamlDepth) throw tooDeep();
  if (++count.values > LIMITS.yamlValues) {
    throw new YamlError(
      `expands to more than ${LIMITS.yamlValues} values. Use fewer aliases.`,
      '1:1',
      'limit-exceeded',
    );
  }
  if (typeof value !== 'object' || value === null) return;
  for (const child of Object.values(value)) measure(child, depth + 1, count);
}

function tooDeep(): YamlError {
  const message = `is nested more than ${LIMITS.yamlDepth} levels deep. Look for an alias inside its own anchor.`;
  return new YamlError(message, '1:1', 'limit-exceeded');
}

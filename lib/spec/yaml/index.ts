import { type Document, LineCounter, parseAllDocuments } from 'yaml';
import { LIMITS } from '../limits';
import { causeOf, type Remark, type RemarkKind, tooDeep, YamlError } from './faults';
import { findUnportable } from './portability';
import { fromJson, fromLibyaml, isJson, reindented, withPlainSeparators } from './syntax';
import { tokensOf } from './tokens';
import { type Dialect, Reader } from './values';

export { droppedParts, type Remark, YamlError } from './faults';
export { stringifyYaml } from './write';

/** The library only parses. Every scalar arrives as text, and `Reader` gives it its meaning. */
const OPTIONS = {
  schema: 'failsafe',
  resolveKnownTags: false,
  merge: false,
  uniqueKeys: false,
  prettyErrors: false,
  logLevel: 'error',
} as const;

/** The most remarks of each kind. More would only repeat a pattern. */
const MOST_REMARKS = 20;

export interface ParsedYaml {
  /** The documents that are not empty. */
  readonly values: unknown[];
  readonly documents: Document[];
  /** `line:column` of an offset in one of the documents. */
  readonly position: (offset: number) => string;
  readonly remarks: Remark[];
}

/** Reads YAML or JSON as kubectl would. What kubectl rejects and the standard allows is read too, with a remark. */
export function parseYaml(text: string, dialect: Dialect = 'kubernetes'): ParsedYaml {
  const isLibyaml = dialect === 'kubernetes' && !isJson(text);
  const { documents, position, error } = isLibyaml
    ? parseLibyaml(text)
    : parse(dialect === 'literal' ? text : fromJson(text));
  if (error?.code === 'RESOURCE_EXHAUSTION') throw tooDeep();
  if (error) throw new YamlError(`is not valid YAML: ${causeOf(error.code, text)}.`, position(error.pos[0]));

  if (documents.length > LIMITS.yamlDocuments)
    throw new YamlError(`has more than ${LIMITS.yamlDocuments} documents. Split it.`, '1:1', 'limit-exceeded');

  const remarks = isLibyaml ? remarksOnText(text) : [];
  const remark = (kind: RemarkKind, message: string, offset: number) => {
    if (remarks.filter((one) => one.kind === kind).length < MOST_REMARKS)
      remarks.push({ kind, message, position: position(offset) });
  };
  const reader = new Reader(dialect, position, remark);
  const all = documents.map((document) => ({ document, value: reader.document(document.contents) }));
  const filled = all.filter(({ value }) => value !== null);
  if (filled[0] && filled[0] !== all[0])
    remark('syntax', 'starts with an empty document, and the first is the one that is read. Remove it', 0);
  return {
    values: filled.map(({ value }) => value),
    documents: filled.map(({ document }) => document),
    position,
    remarks,
  };
}

/** Whether a program that gets the text itself reads it as we have. */
export function isPortable({ remarks }: ParsedYaml): boolean {
  return !remarks.some(({ kind }) => kind === 'syntax' || kind === 'not-json');
}

function parse(text: string) {
  const lineCounter = new LineCounter();
  const position = (offset: number) => {
    const { line, col } = lineCounter.linePos(offset);
    return `${line}:${col}`;
  };
  const documents = parseAllDocuments(text, { ...OPTIONS, lineCounter });
  return { documents, position, error: documents.find(({ errors }) => errors.length > 0)?.errors[0] };
}

function parseLibyaml(original: string) {
  const text = withPlainSeparators(original);
  const first = parse(fromLibyaml(text));
  if (!first.error) return first;
  const second = parse(fromLibyaml(reindented(text)));
  // The first error is nearer to a bracket or a quote that was never closed.
  return second.error ? first : second;
}

function remarksOnText(text: string): Remark[] {
  const remarks: Remark[] = [];
  const found = findUnportable([...tokensOf(text)]);
  if (found) {
    const lines = text.slice(0, found.offset).split('\n');
    const position = `${lines.length}:${(lines.at(-1) ?? '').length + 1}`;
    remarks.push({ kind: 'syntax', message: `has ${found.cause}`, position });
  }
  if (withPlainSeparators(text) !== text)
    remarks.push({ kind: 'syntax', message: 'has a comment or a BOM right after ---. Remove it', position: '1:1' });
  if (/^\s*\{/.test(text))
    remarks.push({
      kind: 'not-json',
      message: 'starts with {, but is not JSON. Put a line --- first',
      position: '1:1',
    });
  return remarks;
}

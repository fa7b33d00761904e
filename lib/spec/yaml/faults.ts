import { LIMITS } from '../limits';

/** The message continues a sentence that starts with the file's name. It quotes no value, which may be secret. */
export class YamlError extends Error {
  constructor(
    message: string,
    readonly position = '1:1',
    readonly code: 'yaml-invalid' | 'limit-exceeded' = 'yaml-invalid',
  ) {
    super(message);
  }
}

export type RemarkKind =
  /** A key stands twice. A lenient reader takes the last, and a strict one exits. */
  | 'repeated-key'
  /** A key overrides a merged one, as merges are meant to be used. Only a strict reader minds. */
  | 'merged-key'
  /** A tag that Kubernetes passes over. */
  | 'tag'
  /** The text is good YAML, but go-yaml would not get our values out of it. */
  | 'syntax'
  /** The text starts as JSON does and is not JSON, which readers that go by the first character reject. */
  | 'not-json';

/** Something about a text that one reader takes and another does not. */
export interface Remark {
  readonly kind: RemarkKind;
  readonly message: string;
  readonly position: string;
}

const OUTCOMES = {
  'repeated-key': 'and only the last one counts. Keep one, or merge the two',
  tag: 'which Kubernetes passes over. Remove it, or quote the value if it starts with !',
};

/** A sentence for each part of a text that a lenient reader drops. Like a YamlError's, it lacks the file's name. */
export function droppedParts(remarks: readonly Remark[]): Pick<Remark, 'message' | 'position'>[] {
  return remarks.flatMap(({ kind, message, position }) =>
    kind === 'repeated-key' || kind === 'tag'
      ? { message: `${message} (at ${position}), ${OUTCOMES[kind]}`, position }
      : [],
  );
}

export function tooDeep(): YamlError {
  const message = `is nested more than ${LIMITS.yamlDepth} levels deep. Look for an alias inside its own anchor.`;
  return new YamlError(message, '1:1', 'limit-exceeded');
}

const HINTS: Partial<Record<string, string>> = {
  TAB_AS_INDENT: 'a tab is used for indentation. Use spaces',
  BAD_INDENT: 'the indentation does not line up, or a bracket is not closed',
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is off, or a value with ": " in it needs quotes',
  MISSING_CHAR: 'a quote, comma, colon or dash is missing',
  MULTILINE_IMPLICIT_KEY: 'a key lacks its colon, or the space after it',
};

/** The likely cause of one of the parser's errors, whose own messages quote the text. */
export function causeOf(code: string, text: string): string {
  if (/^(```|~~~)/m.test(text.trimStart())) return 'it has a Markdown fence. Remove the fence, and any text outside it';
  if (/(^ *|:)\u00a0/m.test(text))
    return 'it has a no-break space, as text copied from a web page does. Use a plain one';
  return HINTS[code] ?? `${code.toLowerCase().replaceAll('_', ' ')}. Quote a value with : # { [ or *`;
}

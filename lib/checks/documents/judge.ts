import type { PlannedFile, PlannedFlag } from '../../plan/model';
import type { Code } from '../../spec/codes';
import { isMapping, type Mapping, selectWithKeys } from '../../spec/data';
import { closestTo, formatKey, type Key } from '../../spec/findings';
import type { Consumer, NodeView } from '../node-view';

/** A scalar's type, anything at all, a list of one shape, or a mapping's fields. */
export type Shape = 'string' | 'boolean' | 'number' | 'any' | [Shape] | { readonly [field: string]: Shape };

export interface DocumentKind {
  readonly kind: string;
  readonly apiVersions: readonly string[];
  readonly fields: Readonly<Record<string, Shape>>;
  /** Its reader passes over fields that it does not know, instead of exiting. */
  readonly lenient?: boolean;
  /** It may leave out `apiVersion` and `kind`. */
  readonly headless?: boolean;
  /** What the shape cannot say. */
  readonly rules: (document: Mapping, judge: Judge) => void;
}

/** Reports on one file. A message says where in the file the fault is, and never quotes a value that may be secret. */
export class Judge {
  constructor(
    readonly file: PlannedFile,
    private readonly node: NodeView,
    /** The program that reads it. */
    private readonly reader?: Consumer,
  ) {}

  get flags(): readonly PlannedFlag[] {
    return this.reader?.flags ?? [];
  }

  get minor(): number {
    return this.node.minor;
  }

  /** The seeded file at a path, as the reader sees it. */
  fileOf(path: string): PlannedFile | undefined {
    return this.node.fileAt(this.reader?.container?.hostPathOf(path) ?? path);
  }

  /** A judge of another file that the same program reads. */
  about(file: PlannedFile): Judge {
    return new Judge(file, this.node, this.reader);
  }

  /** `message` continues a sentence that starts with the file's name, or with a place in it. */
  report(code: Code, message: string, at: Key = []): void {
    const { path, origin } = this.file;
    const source = origin.key.length > 0 && origin.key[0] !== 'files' ? ` (from ${origin.label})` : '';
    this.node.findings.report(
      code,
      origin.key,
      `${path}${source}${at.length > 0 ? `: ${formatKey(at)}` : ''} ${message}.`,
    );
  }

  invalid(message: string, at?: Key): void {
    this.report('document-invalid', message, at);
  }

  /** Calls back with each mapping at a dotted path, and its place. */
  each(root: unknown, path: string, visit: (mapping: Mapping, at: Key) => void, base: Key = []): void {
    for (const [value, at] of selectWithKeys(root, path)) if (isMapping(value)) visit(value, [...base, ...at]);
  }

  /** Reports each of the fields that is missing or empty. */
  require(mapping: Mapping, at: Key, ...fields: string[]): void {
    for (const field of fields.filter((one) => isEmpty(mapping[one]))) this.invalid(`needs ${field}. Add it`, at);
  }

  document(
    document: Mapping,
    { kind, apiVersions, fields, lenient, headless, rules }: DocumentKind,
    at: Key = [],
  ): void {
    const header = { kind: [kind], apiVersion: apiVersions };
    for (const [field, allowed] of Object.entries(header)) {
      const given = document[field];
      if (allowed.includes(String(given)) || (headless && given === undefined)) continue;
      const found = typeof given === 'string' ? `has the ${field} ${given}` : `has no ${field}`;
      this.invalid(`${found}, which is not accepted here. Write ${field}: ${allowed[0]}`, at);
      if (field === 'kind') return;
    }
    this.shape(document, { apiVersion: 'string', kind: 'string', ...fields }, at, lenient);
    rules(document, this);
  }

  private shape(value: unknown, shape: Shape, at: Key, lenient?: boolean): void {
    if (shape === 'any' || value == null) return;
    if (typeof shape === 'string') {
      if (typeof value !== shape) this.invalid(`must be a ${shape}${shape === 'string' ? '. Quote it' : ''}`, at);
    } else if (Array.isArray(shape)) {
      if (!Array.isArray(value)) return this.invalid('must be a list', at);
      value.forEach((item, index) => this.shape(item, shape[0], [...at, index], lenient));
    } else if (isMapping(value)) {
      for (const [field, inner] of Object.entries(value)) {
        const known = Object.hasOwn(shape, field) && shape[field];
        const wayOut = known ? '' : closestTo(field, Object.keys(shape)).slice(0, -1) || ' Remove it';
        if (known) this.shape(inner, known, [...at, field], lenient);
        else if (lenient)
          this.report('document-field-ignored', `is not a known field, and is ignored.${wayOut}`, [...at, field]);
        else this.invalid(`is not a known field.${wayOut}`, [...at, field]);
      }
    } else {
      this.invalid('must be a mapping', at);
    }
  }
}

export function isEmpty(value: unknown): boolean {
  return value == null || value === '' || (Array.isArray(value) && value.length === 0);
}

/** As Go reads it: padded, and with nothing but line breaks in between. */
export function decodeBase64(text: string): Buffer | undefined {
  const compact = text.replace(/[\r\n]/g, '');
  return /^[A-Za-z0-9+/]*={0,2}$/.test(compact) && compact.length % 4 === 0
    ? Buffer.from(compact, 'base64')
    : undefined;
}

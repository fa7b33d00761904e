import { splitList } from '../../plan/flags';
import type { PlannedFile, PlannedFlag } from '../../plan/model';
import type { Code } from '../../spec/codes';
import { isMapping, type Mapping, selectWithKeys } from '../../spec/data';
import { formatKey, type Key } from '../../spec/findings';
import type { Consumer, NodeView } from '../node-view';
import { textAt } from '../pod-view';
import { kubernetesRelease, type Release } from '../releases';
import { type Shape, shapeFaults } from '../shapes';

export interface DocumentKind {
  readonly kind: string;
  readonly apiVersions: readonly string[];
  /** The name of its Go type, which gives its fields, if that is not its kind. */
  readonly type?: string;
  /** Its reader passes over fields that it does not know, instead of exiting. */
  readonly lenient?: boolean;
  /** The fields that the file's reader lets it leave out. */
  readonly mayOmit?: readonly string[];
  /** The rules that go beyond the fields' names and types. */
  readonly rules: (document: Mapping, judge: Judge, at: Key) => void;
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

  get release(): Release {
    return kubernetesRelease(this.node.minor);
  }

  /** The image of the program that reads it, if that is a container. */
  get image(): string {
    return textAt(this.reader?.container?.definition, 'image');
  }

  /** The items of one of the reader's flags. */
  listed(flag: string): string[] {
    return this.flags.filter(({ name }) => name === flag).flatMap(({ value }) => splitList(value));
  }

  /** The seeded file at a path, as the reader sees it. */
  fileOf(path: string): PlannedFile | undefined {
    return this.node.fileAt(this.reader?.container?.hostPathOf(path) ?? path);
  }

  isOnNode(path: string): boolean {
    return this.fileOf(path) !== undefined || this.node.isProvided(path);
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

  /** Reports a field that is set to none of the choices. */
  choose(mapping: Mapping, at: Key, field: string, choices: readonly string[]): void {
    const given = mapping[field];
    if (typeof given === 'string' && given !== '' && !choices.includes(given))
      this.invalid(`takes only ${choices.join(', ')}`, [...at, field]);
  }

  /** Reports each of the values at a dotted path that an earlier one equals. */
  unique(root: unknown, path: string, base: Key = []): void {
    const seen = new Set<unknown>();
    for (const [value, at] of selectWithKeys(root, path)) {
      if (seen.has(value)) this.invalid('stands twice. Keep one', [...base, ...at]);
      seen.add(value);
    }
  }

  document(document: Mapping, expected: DocumentKind, at: Key = []): void {
    const { kind, type = kind, lenient, mayOmit, rules } = expected;
    const shapeIn = (apiVersion: string) => this.release.configuration(apiVersion, type);
    const apiVersions = expected.apiVersions.filter(shapeIn);
    for (const [field, allowed] of Object.entries({ kind: [kind], apiVersion: apiVersions })) {
      const given = document[field];
      if (allowed.includes(textAt(document, field)) || (mayOmit?.includes(field) && !given)) continue;
      const found = typeof given === 'string' && given ? `has the ${field} ${given}` : `has no ${field}`;
      this.invalid(`${found}, which is not accepted here. Write ${field}: ${allowed[0]}`, at);
      if (field === 'kind') return;
    }
    const [version = ''] = [...apiVersions.filter((one) => one === document.apiVersion), ...apiVersions];
    this.shape(document, shapeIn(version) ?? 'any', at, lenient);
    rules(document, this, at);
  }

  shape(value: unknown, shape: Shape, base: Key, lenient?: boolean): void {
    const { run, name } = this.release;
    for (const { at, kind, message } of shapeFaults(value, shape, base)) {
      if (kind === 'wrong-type') this.invalid(message, at);
      else if (lenient) this.report('document-field-ignored', message.replace(/\.|$/, ', and is ignored$&'), at);
      else
        this.invalid(name === run.name ? message : `${message}. The fields that we know are those of ${run.name}`, at);
    }
  }
}

export function isEmpty(value: unknown): boolean {
  return value == null || value === '' || (Array.isArray(value) && value.length === 0);
}

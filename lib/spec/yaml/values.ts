import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { fromBigInt, isMapping, type Mapping } from '../data';
import { LIMITS } from '../limits';
import { Anchors } from './anchors';
import { type RemarkKind, tooDeep, YamlError } from './faults';
import { keyOf, type Resolved, resolvePlain, SCALAR_TAGS } from './scalars';

/** In `literal`, every scalar keeps its spelling, so that 0644 and 1.30 reach the schema as they were typed. */
export type Dialect = 'kubernetes' | 'literal';

type Node = ParsedNode | null;

/** The tags that a message may quote. Any other tag may be the start of a password that lacks its quotes. */
const QUOTABLE_TAG =
  /^!(![a-z]+|Ref|Sub|GetAtt|GetAZs|Join|Select|Split|If|FindInMap|ImportValue|Base64|include|vault)$/;

/** Turns the documents of one file into data. The library's own way is quadratic in keys, and worse in merges. */
export class Reader {
  private readonly anchors = new Anchors();
  /** The keys that lead to the node being read. */
  private readonly path: string[] = [];

  constructor(
    private readonly dialect: Dialect,
    private readonly position: (offset: number) => string,
    private readonly remark: (kind: RemarkKind, message: string, offset: number) => void,
  ) {}

  document(contents: Node): unknown {
    this.anchors.forget();
    const value = this.value(contents);
    if (isDeeperThan(LIMITS.yamlDepth, value)) throw tooDeep();
    return value;
  }

  private value(node: Node): unknown {
    const value = this.resolve(node);
    if (typeof value === 'number' && !Number.isFinite(value))
      this.fail(node, `has an infinity or a NaN${this.under()}, which JSON cannot hold. Quote it.`);
    return typeof value === 'bigint' ? fromBigInt(value) : value;
  }

  private resolve(node: Node): unknown {
    if (node === null) return null;
    if (isAlias(node)) {
      if (this.anchors.has(node.source)) return this.anchors.repeat(node.source);
      this.fail(node, 'is not valid YAML: an alias names no earlier anchor. Quote a value that starts with *.');
    }
    return this.anchors.record(node.anchor, isScalar(node) ? node.source.length : 0, () => {
      if (isScalar(node)) return this.scalar(node);
      if (![undefined, '!', isMap(node) ? '!!map' : '!!seq'].includes(tagOf(node))) this.passOverTag(node);
      return isMap(node) ? this.mapping(node) : node.items.map((item) => this.value(item));
    });
  }

  private scalar(node: Scalar.Parsed): Resolved {
    // Go replaces half a surrogate pair, which an escape can give.
    const text = node.source.replace(/\p{Surrogate}/gu, '\ufffd');
    const tag = tagOf(node) ?? '';
    const resolve = tag ? SCALAR_TAGS.get(tag) : node.type === 'PLAIN' ? resolvePlain : String;
    if (!resolve || (this.dialect === 'literal' && tag === '!!binary')) {
      this.passOverTag(node);
      return text;
    }
    const value = resolve(text);
    if (this.dialect === 'literal') return value === null ? null : text;
    return value === undefined
      ? this.fail(node, `has a value${this.under()} that is no ${tag}. Remove the tag.`)
      : value;
  }

  private mapping(node: YAMLMap.Parsed): Mapping {
    const entries = new Map<string, unknown>();
    const own = new Set<string>();
    for (const { key, value } of node.items) {
      if (isMergeKey(key)) {
        for (const source of this.sourcesOf(value ?? key)) this.merge(source, entries, own, key);
        continue;
      }
      const name = this.key(key);
      if (own.has(name)) this.remark('repeated-key', `has ${describe(name)} that stands twice`, key.range[0]);
      else if (entries.has(name)) this.remark('merged-key', `has ${describe(name)} that << sets too`, key.range[0]);
      own.add(name);
      this.path.push(name);
      entries.set(name, this.value(value));
      this.path.pop();
    }
    return Object.fromEntries(entries);
  }

  /** The mappings that `<<` names, in the order in which they are merged. */
  private sourcesOf(node: ParsedNode): Mapping[] {
    const value = this.value(node);
    const sources = [value].flat();
    if (!sources.every(isMapping)) this.fail(node, 'is not valid YAML: << merges what is not a mapping.');
    if (Array.isArray(value) && !isSeq(node))
      this.remark('syntax', 'merges the alias of a list. Write the list out', node.range[0]);
    return this.dialect === 'literal' ? sources : sources.toReversed();
  }

  /** By the standard, a merge only fills gaps. go-yaml lets it override the keys above it. */
  private merge(source: Mapping, entries: Map<string, unknown>, own: Set<string>, { range }: ParsedNode): void {
    for (const [name, value] of Object.entries(source)) {
      if (entries.has(name)) {
        if (this.dialect === 'literal') continue;
        if (own.has(name)) this.remark('repeated-key', `has ${describe(name)} that a later << sets again`, range[0]);
        else this.remark('merged-key', `has ${describe(name)} that << sets twice`, range[0]);
      }
      entries.set(name, value);
    }
  }

  private key(node: ParsedNode): string {
    const value = this.resolve(node);
    if (typeof value === 'object' && value !== null)
      this.fail(node, `has a list or a mapping as a key${this.under()}. Quote a value that starts with {{.`);
    const name = this.dialect === 'literal' ? ((value as string | null) ?? '') : keyOf(value as Resolved);
    return name ?? this.fail(node, `has a key${this.under()} that is null, or too large a number. Quote it.`);
  }

  private passOverTag(node: ParsedNode): void {
    const tag = tagOf(node) ?? '';
    this.remark(
      'tag',
      `has ${QUOTABLE_TAG.test(tag) ? `the YAML tag ${tag}` : 'a YAML tag'}${this.under()}`,
      node.range[0],
    );
  }

  private under(): string {
    const name = this.path.at(-1) ?? '';
    return isName(name) ? ` under ${name}` : '';
  }

  private fail(node: Node, message: string): never {
    throw new YamlError(message, this.position(node?.range[0] ?? 0));
  }
}

const isName = (key: string) => /^[\w./-]{1,63}$/.test(key);
const describe = (key: string) => (isName(key) ? `a key, ${key},` : 'a key');
const tagOf = ({ tag }: ParsedNode) => tag?.replace('tag:yaml.org,2002:', '!!');

function isMergeKey(node: ParsedNode): boolean {
  if (!isScalar(node) || node.source !== '<<') return false;
  return node.tag ? ['!', '!!merge'].includes(tagOf(node) ?? '') : node.type === 'PLAIN';
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (levels < 0) return true;
  return (
    (isMapping(value) || Array.isArray(value)) && Object.values(value).some((one) => isDeeperThan(levels - 1, one))
  );
}

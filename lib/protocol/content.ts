import { isAscii } from 'node:buffer';
import { isDeployTime, placeholdersIn, shown, standsForSecret } from '../spec/placeholders';
import { decodeText } from '../spec/text';
import { isPortable, type ParsedYaml, parseYaml, type Remark, stringifyYaml, YamlError } from '../spec/yaml';
import type { Content } from './seed';

export type InlineContent = Extract<Content, { kind: 'bytes' | 'text' | 'yaml' | 'json' }>;

export const text = (value: string): Content => ({ kind: 'text', text: value });
export const yaml = (...documents: unknown[]): Content => ({ kind: 'yaml', documents });
export const json = (value: unknown): Content => ({ kind: 'json', value });
export const bytes = (data: Buffer | string): Content => ({
  kind: 'bytes',
  base64: (typeof data === 'string' ? Buffer.from(data) : data).toString('base64'),
});

/** Stands for a file whose source is reported as unreadable, so that the checks do not also report it as missing. */
export const UNREADABLE: Content = { kind: 'unreadable' };

/** A user's inline text: untouched, unless it holds CDK tokens. */
export function inline(value: string): Content {
  return isDeployTime(value) ? text(value) : bytes(value);
}

/**
 * A user's YAML as it was written. If a program would read that text differently than we have, the YAML is serialized
 * anew.
 */
export function usersYaml(source: ParsedYaml & { readonly text: string }): Content {
  return isPortable(source) ? bytes(source.text) : yaml(...source.values);
}

export function isInline(content: Content): content is InlineContent {
  return ['bytes', 'text', 'yaml', 'json'].includes(content.kind);
}

export function bytesOf(content: InlineContent): Buffer {
  switch (content.kind) {
    case 'bytes':
      return Buffer.from(content.base64, 'base64');
    case 'text':
      return Buffer.from(content.text);
    case 'yaml':
      return Buffer.from(stringifyYaml(content.documents));
    case 'json':
      return Buffer.from(`${JSON.stringify(content.value, null, 2)}\n`);
  }
}

/** The content as text, if synth knows it and it is text. */
export function textOf(content: Content): string | undefined {
  return isInline(content) ? decodeText(bytesOf(content)) : undefined;
}

/** The content as seen by a program that knows only UTF-8, and does not strip a BOM or convert a lone CR. */
export function rawTextOf(content: Content): string | undefined {
  return isInline(content) ? bytesOf(content).toString() : undefined;
}

type Reading = Pick<ParsedYaml, 'values' | 'remarks'> | YamlError;

const readings = new WeakMap<Content, Reading>();

/** The content's YAML or JSON documents, or why it has none. Undefined if only the deploy will know. */
export function parseContent(content: Content): readonly unknown[] | YamlError | undefined {
  if (!isInline(content)) return undefined;
  if (content.kind === 'yaml') return content.documents;
  const reading = read(content);
  return reading instanceof YamlError ? reading : reading.values;
}

/** The places where some readers would understand the content differently than `parseContent` does. */
export function remarksOn(content: Content): readonly Remark[] {
  const reading = isInline(content) && content.kind !== 'yaml' ? read(content) : undefined;
  return reading && !(reading instanceof YamlError) ? reading.remarks : [];
}

/** The content's first document, if it can be parsed. */
export function documentOf(content: Content): unknown {
  const documents = parseContent(content);
  return documents instanceof YamlError ? undefined : documents?.[0];
}

function read(content: InlineContent): Reading {
  const reading = readings.get(content) ?? tryParse(bytesOf(content));
  readings.set(content, reading);
  return reading;
}

function tryParse(data: Buffer): Reading {
  const source = decodeText(data);
  if (source === undefined) return new YamlError('is neither UTF-8 nor UTF-16 text. Save it as UTF-8.');
  if (data.subarray(0, 2).includes(0))
    return new YamlError('is UTF-16 without a BOM, which Kubernetes cannot read. Save it as UTF-8.');
  try {
    const { values, remarks } = parseYaml(source);
    // After a BOM, no reader takes the text for JSON.
    return { values, remarks: remarks.filter(({ kind }) => kind !== 'not-json' || isAscii(data.subarray(0, 1))) };
  } catch (error) {
    if (error instanceof YamlError) return error;
    throw error;
  }
}

export function isSecret(content: Content): boolean {
  if (content.kind === 'bytes') return false;
  return content.kind === 'secret' || placeholdersIn(JSON.stringify(content)).some(standsForSecret);
}

/** The bytes of inline content, or a line that stands for what only the deploy will fetch, for people to read. */
export function preview(content: Content, show: (text: string) => string = shown): Buffer {
  if (content.kind === 'bytes') return bytesOf(content);
  const whole = isInline(content) ? bytesOf(content).toString() : `<kubeseed:${content.kind}:${sourceOf(content)}>\n`;
  return Buffer.from(show(whole));
}

function sourceOf(content: Exclude<Content, InlineContent>): string {
  const version = 'version' in content && content.version ? `#${content.version}` : '';
  switch (content.kind) {
    case 's3':
      return content.uri + version;
    case 'secret':
      return content.arn + version;
    case 'download':
      return `${content.url}@sha256:${content.sha256}`;
    case 'image':
      return `${content.reference}#${content.architecture}`;
    case 'chart':
      return `${content.repository}/${content.name}${version}`;
    case 'agent':
      return `sha256:${content.sha256}`;
    case 'unreadable':
      return 'source';
  }
}

import { posix } from 'node:path';
import { bytes, inline, UNREADABLE } from '../protocol/content';
import type { Content } from '../protocol/seed';
import { closestTo, formatKey, type Key, keyed } from '../spec/findings';
import { LIMITS } from '../spec/limits';
import type { FileOptions } from '../spec/options';
import { parseMode, parseOwner } from '../spec/values';
import type { SeedBuilder } from './seed-builder';

/** Adds the entries of a `files` option that are meant for this node. `kinds` is all that `nodes` may name. */
export function addUserFiles(node: SeedBuilder, files: FileOptions[] | undefined, kinds: readonly string[]): void {
  let count = 0;
  for (const [file, key] of keyed(files, 'files')) {
    if (!isFor(node, file, key, kinds) || !hasOneOf(node, file, key, ['content', 'source', 's3Uri', 'secretArn']))
      continue;

    const mode = parseMode(file.mode ?? '') ?? (file.secretArn ? '0600' : '0644');
    for (const [path, content] of contentsOf(node, file, key)) {
      if (++count > LIMITS.files) {
        const message = `A node gets more than ${LIMITS.files} files. Pack them into an archive.`;
        node.findings.report('limit-exceeded', key, message);
        return;
      }
      node.addFile(path, content, { mode, ...parseOwner(file.owner ?? ''), key });
    }
  }
}

function contentsOf({ local }: SeedBuilder, file: FileOptions, key: Key): [string, Content][] {
  const { path, content, source = '', s3Uri, secretArn, version = '' } = file;
  if (content !== undefined) return [[path, inline(content)]];
  if (s3Uri) return [[path, { kind: 's3', uri: s3Uri, version }]];
  if (secretArn) return [[path, { kind: 'secret', arn: secretArn, version }]];

  const sourceKey = [...key, 'source'];
  const names = local.list(source, sourceKey);
  if (names.length === 0) return [[path, UNREADABLE]];
  return names.map((name) => {
    const data = local.bytes(posix.join(source, name), sourceKey);
    return [name ? `${path.replace(/\/$/, '')}/${name}` : path, data ? sharedBytes(data) : UNREADABLE];
  });
}

const encoded = new WeakMap<Buffer, Content>();

/** One copy of a source, however many files and kinds of node it goes to. */
function sharedBytes(data: Buffer): Content {
  const content = encoded.get(data) ?? bytes(data);
  encoded.set(data, content);
  return content;
}

/** Whether an entry's `nodes` option includes this node. */
export function isFor(node: SeedBuilder, { nodes }: { nodes?: string[] }, key: Key, kinds: readonly string[]): boolean {
  for (const [name, nameKey] of keyed(nodes, ...key, 'nodes').filter(([one]) => !kinds.includes(one))) {
    const wayOut = closestTo(name, kinds) || (kinds.length > 0 ? ` Use ${kinds.join(', ')}.` : ' Remove the key.');
    node.findings.report('value-invalid', nameKey, `No nodes are called ${name} here.${wayOut}`);
  }
  if (nodes?.length === 0) {
    node.findings.report('value-invalid', key, `${formatKey(key)}.nodes is empty. Name some, or remove the key.`);
  }
  return nodes ? nodes.includes(node.kind) || nodes.includes(node.name) : node.kind !== 'workers';
}

export function hasOneOf<T>({ findings }: SeedBuilder, entry: T, key: Key, names: (keyof T & string)[]): boolean {
  const given = names.filter((name) => entry[name] !== undefined);
  if (given.length === 0) findings.report('key-missing', key, `${formatKey(key)} needs one of ${names.join(', ')}.`);
  if (given.length > 1)
    findings.report('keys-conflict', key, `${formatKey(key)} has ${given.join(' and ')}. Keep one.`);
  return given.length === 1;
}

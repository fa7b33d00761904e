import { basename, dirname } from 'node:path';
import { type Document, isAlias, isMap, isNode, isScalar, isSeq } from 'yaml';
import type { Findings, Key } from './findings';
import { LocalFiles } from './local-files';
import { loosen } from './loosen';
import { clusterSchema } from './schema';

export interface ClusterSource {
  /** The file's options, not yet validated. Undefined if it could not be read. */
  readonly options?: unknown;
  /** `file:line:column` of an option, or of the nearest one above it that is written out. */
  readonly locate: (key: Key) => string;
}

export function readClusterFile(file: string, findings: Findings): ClusterSource {
  const parsed = new LocalFiles(dirname(file), findings).yaml(basename(file), [], 'literal');
  const [document, second] = parsed?.documents ?? [];
  const at = (offset: number) => `${file}:${parsed?.position(offset) ?? '1:1'}`;
  const locate = (key: Key) => (document ? at(offsetOf(document, key)) : `${file}:1:1`);

  if (second) {
    const message = 'A second YAML document starts here, but a file describes one cluster. Remove the --- line.';
    findings.report('yaml-invalid', [], message, at(second.range?.[0] ?? 0));
  }
  return { options: parsed && !second ? loosen(parsed.values[0] ?? {}, clusterSchema) : undefined, locate };
}

function offsetOf(document: Document, key: Key): number {
  let node: unknown = document.contents;
  let offset = isNode(node) ? node.range?.[0] : 0;
  for (const step of key) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (!isNode(start)) break;
    offset = start.range?.[0];
  }
  return offset ?? 0;
}

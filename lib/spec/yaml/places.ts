import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type Pair, visit, type YAMLMap } from 'yaml';
import type { Key } from '../findings';

/** Finds where a key stands in a document. It keeps indexes, since each of thousands of keys may have a finding. */
export class Places {
  private readonly pairs = new Map<YAMLMap, Map<unknown, Pair>>();
  private targets?: Map<unknown, unknown>;

  constructor(private readonly document: Document) {}

  offsetOf(key: Key): number {
    let node: unknown = this.document.contents;
    let offset = isNode(node) ? node.range?.[0] : 0;
    for (const step of key) {
      if (isAlias(node)) node = (this.targets ??= targetsOfAliases(this.document)).get(node);
      const pair = isMap(node) ? this.pairsOf(node).get(step) : undefined;
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      const start = pair?.key ?? node;
      if (!isNode(start)) break;
      offset = start.range?.[0];
    }
    return offset ?? 0;
  }

  private pairsOf(map: YAMLMap): Map<unknown, Pair> {
    const pairs = this.pairs.get(map) ?? new Map(map.items.map((pair) => [isScalar(pair.key) && pair.key.value, pair]));
    this.pairs.set(map, pairs);
    return pairs;
  }
}

function targetsOfAliases(document: Document): Map<unknown, unknown> {
  const [anchors, targets] = [new Map<string, unknown>(), new Map<unknown, unknown>()];
  visit(document, {
    Node(_, node) {
      if (isAlias(node)) targets.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  return targets;
}

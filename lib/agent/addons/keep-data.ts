/**
 * A post-renderer for Helm. Helm deletes every object that leaves a chart, unless the object has Helm's annotation to
 * keep it.
 */
import { text } from 'node:stream/consumers';
import { isMap, parseDocument } from 'yaml';
import { staysOnRemoval } from '../../protocol/addons';

const ANNOTATIONS = ['metadata', 'annotations'];

export async function markKeptObjects(): Promise<void> {
  process.stdout.write(withMarks(await text(process.stdin), process.argv[3] !== 'false'));
}

/** Adds that annotation to the objects that have to stay. Every other document is left as it is, to the byte. */
export function withMarks(rendered: string, keepData: boolean): string {
  const marked = rendered.split(/^---\n/m).map((source) => {
    const document = parseDocument(source, { schema: 'failsafe', uniqueKeys: false });
    if (!isMap(document.contents) || document.errors.length > 0) return source;
    const found = document.getIn(ANNOTATIONS);
    const annotations = isMap(found) ? (found.toJSON() as Record<string, unknown>) : {};
    if (!staysOnRemoval(String(document.get('kind')), annotations, keepData)) return source;
    if (!isMap(found)) document.deleteIn(ANNOTATIONS);
    document.setIn([...ANNOTATIONS, 'helm.sh/resource-policy'], 'keep');
    return document.toString({ lineWidth: 0 });
  });
  return marked.join('---\n');
}

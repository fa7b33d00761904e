/** Judges how a document is written, apart from what it says. */
import { parseContent, remarksOn } from '../../protocol/content';
import { droppedParts, type Remark, YamlError } from '../../spec/yaml';
import type { DocumentKind, Judge } from './judge';

/** Checks that a program which reads one document from a file gets all of it, and reads it as we have. */
export function judgeText(judge: Judge, { kind, lenient }: Pick<DocumentKind, 'kind' | 'lenient'>): void {
  if (hasSecondDocument(judge))
    return judge.invalid('holds a second document, and only the first is read. Merge the two, or remove one');

  const remarks = remarksOn(judge.file.content);
  const isFatal = (remark: Remark) => {
    // A kubeconfig is read as YAML, whatever it starts with.
    if (remark.kind === 'not-json') return kind !== 'Config';
    return remark.kind === 'syntax' || (!lenient && remark.kind !== 'tag');
  };
  for (const remark of remarks.filter(isFatal)) judge.invalid(describe(remark));
  warnOfDropped(
    judge,
    remarks.filter((one) => !isFatal(one)),
  );
}

/** The same for a static pod, which kubelet reads leniently. Its number of documents is checked with the pod. */
export function judgeManifestText(judge: Judge): void {
  if (hasSecondDocument(judge)) return;
  const remarks = remarksOn(judge.file.content);
  for (const remark of remarks.filter(({ kind }) => kind === 'syntax' || kind === 'not-json'))
    judge.report('manifest-invalid', describe(remark));
  warnOfDropped(judge, remarks);
}

function hasSecondDocument({ file }: Judge): boolean {
  const documents = parseContent(file.content) ?? [];
  return !(documents instanceof YamlError) && documents.length > 1;
}

function describe({ kind, message, position }: Remark): string {
  const wayOut = kind === 'repeated-key' || kind === 'merged-key' ? ', and its reader exits on that. Keep one' : '';
  return `${message}${wayOut} (at ${position})`;
}

function warnOfDropped(judge: Judge, remarks: readonly Remark[]): void {
  // A file that another option names had its faults reported when it was read.
  if (judge.file.origin.key[0] !== 'files') return;
  for (const { message } of droppedParts(remarks)) judge.report('input-ignored', message);
}

/** How the files, flags and units of one kind of node differ. */
import { conceal } from '../../plan/concealment';
import type { NodePlan, PlannedFile } from '../../plan/model';
import { documentOf, isInline, preview } from '../../protocol/content';
import type { Content } from '../../protocol/seed';
import { fill, placeholdersIn, spell } from '../../spec/placeholders';
import { differences } from './differences';
import type { Change, Topic } from './model';
import { treeDifferences } from './options';
import { topicOfFlag } from './topics';

/** The fields of a configuration file that decide who has access. They hold no secret, and are shown as flags are. */
const ACCESS_FIELDS = {
  '/var/lib/kubelet/config.yaml': /^(authentication|authorization|readOnlyPort)\b/,
  '/etc/kubernetes/authentication.yaml': /^anonymous\b/,
};

/** `changedValues` names the values of the deploy that are others afterwards, although the plan spells them the same. */
export function fileChanges(before: NodePlan, after: NodePlan, changedValues: readonly string[]): Change[] {
  const topics = new Map([before, after].flatMap(topicsOfPaths));
  const files = differences(essences(before, []), essences(after, changedValues));
  return files.map(({ action, name, from, to }) => {
    const live = (to ?? from)?.live !== undefined;
    const mayStay = from && to && (from.isFetched || to.isFetched) && from.placement === to.placement;
    return {
      // What a certificate is for shows in the options.
      topic: (live ? undefined : topics.get(name)) ?? 'other',
      type: 'file',
      action,
      name,
      live,
      note: mayStay ? 'unless the deploy fetches the same bytes' : undefined,
    };
  });
}

function essences({ files, leaves }: NodePlan, changedValues: readonly string[]) {
  const essence = ({ content, mode, uid, gid, live }: PlannedFile) => {
    const used = content.kind === 'bytes' ? [] : placeholdersIn(JSON.stringify(content));
    return {
      bytes: identityOf(content),
      placement: `${mode} ${uid}:${gid}`,
      live,
      isFetched: content.kind === 's3' || content.kind === 'secret',
      // A certificate is what it is issued for.
      leaves: used.filter(({ kind }) => kind === 'leaf-certificate').map(({ name }) => JSON.stringify(leaves[name])),
      hasChangedValue: used.some(({ name }) => changedValues.includes(name)),
    };
  };
  return files.map((file) => [file.path, essence(file)] as const);
}

function identityOf(content: Content): Buffer {
  // A download is the same whichever address it comes from.
  if (content.kind === 'download') return Buffer.from(`\0${content.sha256} ${content.member}`);
  const bytes = preview(content, (text) => fill(text, (found) => `\0${spell(found)}`));
  // The mark keeps text that only looks like a placeholder apart from one.
  return isInline(content) ? bytes : Buffer.concat([Buffer.from('\0'), bytes]);
}

/** A file has the topic of the flag that names it. */
function topicsOfPaths({ programs }: NodePlan): [string, Topic][] {
  const flags = programs.flatMap((program) => program.flags);
  return flags
    .map(({ name, value }): [string, Topic] => [value, topicOfFlag(name)])
    .filter(([, one]) => one !== 'other');
}

export function flagChanges(before: NodePlan, after: NodePlan): Change[] {
  return differences(flagsOf(before), flagsOf(after)).map((one) => ({
    topic: topicOfFlag(one.name.replace(/.*? --/, '')),
    type: 'flag',
    ...one,
  }));
}

function flagsOf({ programs }: NodePlan): Map<string, string> {
  const flags = new Map<string, string>();
  for (const program of programs) {
    for (const { name, value } of program.flags) {
      const id = `${program.name} --${name}`;
      flags.set(id, flags.has(id) ? `${flags.get(id)} ${value}` : value);
    }
  }
  return new Map([...flags].map(([id, value]) => [id, conceal(id, value)]));
}

export function fieldChanges(before: NodePlan, after: NodePlan): Change[] {
  return Object.entries(ACCESS_FIELDS).flatMap(([path, fields]) =>
    treeDifferences(documentAt(before, path), documentAt(after, path))
      .filter(({ name }) => fields.test(name))
      .map((one): Change => ({ topic: 'access', type: 'field', ...one, name: `${path} ${one.name}` })),
  );
}

export function unitChanges(before: NodePlan, after: NodePlan): Change[] {
  const started = ({ units }: NodePlan) => units.map((unit) => [unit, 'started'] as const);
  return differences(started(before), started(after)).map((one) => ({ topic: 'other', type: 'unit', ...one }));
}

export function documentAt({ files }: NodePlan, path: string): unknown {
  const file = files.find((one) => one.path === path);
  return file && documentOf(file.content);
}

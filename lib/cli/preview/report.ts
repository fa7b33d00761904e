/** A preview for people, and for programs. Everything that is printed passes through `forShow`. */
import { visiblePart, withoutPasswords } from '../../plan/concealment';
import { isMapping } from '../../spec/data';
import { fill, mapStrings } from '../../spec/placeholders';
import type { Change, GroupChanges, Preview } from './model';

const SIGNS = { added: '+', removed: '-', changed: '~' };

export function asJson(preview: Preview): string {
  return JSON.stringify(forShow(preview), null, 2);
}

export function asText(preview: Preview): string {
  const { changes, nodes, unknown, cautions, irreversible, refused } = forShow(preview);
  const listed = (test: (one: Change) => boolean) => changes.filter(test).map(lineOf);
  const section = (title: string, items: readonly string[]) =>
    items.length > 0 ? [[title, ...items.map(indented)]] : [];
  const sections = [
    ...section(
      'Access',
      listed(({ topic }) => topic === 'access'),
    ),
    ...section(
      'Retention',
      listed(({ topic }) => topic === 'retention'),
    ),
    ...section(
      'Options',
      listed(({ topic, type }) => topic === 'other' && type === 'option'),
    ),
    ...section(
      'Add-ons',
      listed(({ topic, type }) => topic === 'other' && type === 'object'),
    ),
    nodes.flatMap((group) => [`${group.name}: ${verdictOf(group)}`, ...group.changes.map(lineOf).map(indented)]),
    ...section('Not known', unknown),
    ...section('Take care', cautions),
    ...section('Cannot be undone', irreversible),
    ...section('A deploy would refuse this', refused),
  ];
  return sections.map((lines) => lines.join('\n')).join('\n\n');
}

function forShow(preview: Preview): Preview {
  return mapStrings(preview, (text) => withoutPasswords(fill(visiblePart(text), ({ name }) => `\${${name}}`)));
}

/** A name or a value must not start a line of its own, or steer the terminal. */
function indented(line: string): string {
  return `  ${line.replace(/[\p{Cc}\p{Cf}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`)}`;
}

function verdictOf({ kind, verdict, changes }: GroupChanges): string {
  if (verdict === 'nothing') return changes.length > 0 ? 'will not roll' : 'no change';
  if (verdict === 'replaced')
    return kind === 'nodes'
      ? 'will be replaced, as its update policy says'
      : 'will roll, one at a time, and be replaced';
  if (verdict === 'in place')
    return kind === 'masters' ? 'will roll, one at a time, in place' : 'will not roll; its agent changes in place';
  return verdict;
}

function lineOf({ type, action, name, from, to, live, note, nodes }: Change): string {
  const values = [...new Set([from, to].filter((value) => value !== undefined).map(valueText))];
  const remarks = [live && 'live', note, nodes && `on ${nodes.join(', ')}`].filter(Boolean);
  return [
    `${SIGNS[action]} ${type === 'mapping' ? 'IAM mapping ' : ''}${name}`,
    values.length > 0 ? `: ${values.join(' -> ')}` : '',
    remarks.length > 0 ? ` (${remarks.join('; ')})` : '',
  ].join('');
}

function valueText(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(valueText).join(', ')}]`;
  if (!isMapping(value)) return value === '' ? '""' : String(value);
  return `{ ${Object.entries(value)
    .map(([name, inner]) => `${name}: ${valueText(inner)}`)
    .join(', ')} }`;
}

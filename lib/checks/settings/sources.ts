/** Reads a program's settings from each of the places that it takes them from. */
import { posix } from 'node:path';
import type { PlannedFile, PlannedFlag } from '../../plan/model';
import { documentOf } from '../../protocol/content';
import { isWithin } from '../../protocol/conventions';
import { isMapping, type Mapping, selectMappings } from '../../spec/data';
import type { Key } from '../../spec/findings';
import { isDeployTime } from '../../spec/placeholders';
import type { Consumer, NodeView } from '../node-view';
import { textAt } from '../pod-view';
import type { Release } from '../releases';
import { isList, type Shape, shapeFaults } from '../shapes';
import type { Setting } from './settings';

/** `container` is the definition of the container that the flags are arguments of, if they are. */
export function fromFlags(flags: readonly PlannedFlag[], container?: Mapping): Setting[] {
  return flags.map(({ name, value, key }) => {
    const text = container ? expanded(value, container) : value;
    const isKnown = text !== undefined && !isDeployTime(text) && !text.includes('${KUBESEED_');
    return { name, source: 'flag', spelling: `--${name}`, value: isKnown ? text : undefined, key };
  });
}

/** kubelet fills in each `$(NAME)` that the container has a variable for, and leaves the others as they are. */
function expanded(argument: string, container: Mapping): string | undefined {
  const variables = new Map(selectMappings(container, 'env.*').map(({ name, value }) => [name, value]));
  const pieces = argument.split(/(\$\$|\$\([^)]*\))/).map((piece) => {
    const name = /^\$\((.*)\)$/.exec(piece)?.[1];
    return variables.has(name) ? variables.get(name) : piece === '$$' ? '$' : piece;
  });
  return pieces.every((piece) => typeof piece === 'string') ? pieces.join('') : undefined;
}

/** etcd takes each flag from a variable too. It passes over one that is empty. */
export function fromVariables(env: Record<string, string> = {}, parent: Key): Setting[] {
  return Object.entries(env)
    .filter(([spelling]) => spelling.startsWith('ETCD_'))
    .map(([spelling, value]) => ({
      name: spelling.slice('ETCD_'.length).toLowerCase().replaceAll('_', '-'),
      source: 'variable',
      spelling,
      value: value && !isDeployTime(value) ? value : undefined,
      key: [...parent, spelling],
    }));
}

/** The fields of the file that `--config` names, and then of kubelet's drop-ins. */
export function fromFiles(node: NodeView, { flags, container }: Consumer, release: Release): Setting[] {
  const pathIn = (name: string) => flags.find((flag) => flag.name === name)?.value;
  const [path, folder] = [pathIn('config'), pathIn('config-dir')];
  const main = path && node.fileAt(container?.hostPathOf(path) ?? path);
  const dropIns = node.plan.files
    .filter((file) => folder && isWithin(file.path, posix.join(folder, '.')) && file.path.endsWith('.conf'))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  return [...(main ? [main] : []), ...dropIns].flatMap((file) => fromFile(file, release));
}

function fromFile({ content, origin }: PlannedFile, release: Release): Setting[] {
  const key = origin.key.length > 0 ? origin.key : undefined;
  const visit = (value: unknown, shape: Shape, path: string[]): Setting[] => {
    // Go cannot tell an empty text from none, so the default holds.
    if (value == null || value === '') return [];
    if (typeof shape !== 'string' && !isList(shape) && !shape['*'] && isMapping(value))
      return Object.entries(shape).flatMap(([field, inner]) => visit(value[field], inner, [...path, field]));

    const name = path.join('.');
    const text = shapeFaults(value, shape).length === 0 ? asFlagValue(name, value) : undefined;
    return [{ name, source: 'field', spelling: name, value: text && isDeployTime(text) ? undefined : text, key }];
  };
  const document = documentOf(content);
  const shape = release.configuration(textAt(document, 'apiVersion'), textAt(document, 'kind'));
  return shape ? visit(document, shape, []) : [];
}

/** How the items of a list of mappings are written in the field's flag. */
const ITEMS: Partial<Record<string, (item: Mapping) => string>> = {
  registerWithTaints: (taint) => `${textAt(taint, 'key')}=${textAt(taint, 'value')}:${textAt(taint, 'effect')}`,
  reservedMemory: ({ numaNode = 0, limits }) => `${asFlagValue('', numaNode)}:${asFlagValue('', limits ?? {})}`,
  'logging.vmodule': ({ filePattern = '', verbosity = 0 }) => [filePattern, verbosity].map(String).join('='),
};

function asFlagValue(name: string, value: unknown): string {
  if (Array.isArray(value)) {
    const items = value.map((item) => (isMapping(item) ? (ITEMS[name] ?? JSON.stringify)(item) : String(item) || '""'));
    return items.join(name === 'reservedMemory' ? ';' : ',');
  }
  if (!isMapping(value)) return String(value);
  const sign = /^eviction(Hard|Soft)$/.test(name) ? '<' : '=';
  return Object.entries(value)
    .map((pair) => pair.map(String).join(sign))
    .join(',');
}

import type { Mapping } from '../../spec/data';
import { formatKey, type Key } from '../../spec/findings';
import { type Shape, shapeFaults } from '../shapes';
import type { Fault, Rule } from './rules';

export interface Judgement {
  readonly unknownFields: Fault[];
  readonly faults: Fault[];
}

/** Checks an object's fields against its shape, and then applies its kind's rules to what Go would decode of it. */
export function judge(object: Mapping, shape: Shape, rule: Rule): Judgement {
  const misshapen = shapeFaults(object, shape);
  const unknownFields = misshapen.filter(({ kind }) => kind === 'unknown-field');
  const decoded = unknownFields.length > 0 ? structuredClone(object) : object;
  for (const { at } of unknownFields) remove(decoded, at);
  return { unknownFields, faults: [...misshapen.filter(({ kind }) => kind === 'wrong-type'), ...rule(decoded)] };
}

/** `subject` names the object. */
export function describeFault(subject: string, { at, message }: Fault): string {
  return `${subject}${at.length > 0 ? `: ${formatKey(at)}` : ''} ${message}.`;
}

function remove(root: Mapping, at: Key): void {
  const parent = at.slice(0, -1).reduce((mapping, step) => mapping[step] as Mapping, root);
  Reflect.deleteProperty(parent, at.at(-1) ?? '');
}

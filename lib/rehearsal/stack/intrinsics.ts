import { isMapping, type Mapping } from '../../spec/data';
import { REGION } from '../site';

/** What a template can refer to. */
export interface Scope {
  ref(name: string): unknown;
  attribute(name: string, attribute: string): unknown;
  imported(name: string): unknown;
  outputOf(stack: string, output: string): unknown;
}

const FUNCTIONS: Partial<Record<string, (argument: never, scope: Scope) => unknown>> = {
  Ref: (name: string, scope) => scope.ref(name),
  'Fn::GetAtt': ([name, attribute]: [string, string], scope) => scope.attribute(name, attribute),
  'Fn::ImportValue': (name: string, scope) => scope.imported(name),
  'Fn::GetStackOutput': (of: { StackName: string; OutputName: string }, scope) =>
    scope.outputOf(of.StackName, of.OutputName),
  'Fn::Join': ([separator, parts]: [string, string[]]) => parts.join(separator),
  'Fn::Split': ([separator, text]: [string, string]) => text.split(separator),
  'Fn::Base64': (text: string) => Buffer.from(text).toString('base64'),
  'Fn::GetAZs': () => ['a', 'b', 'c', 'd'].map((letter) => REGION + letter),
  'Fn::Sub': (text: string, scope) => text.replace(/\$\{([^}]+)\}/g, (_, name: string) => String(scope.ref(name))),
  'Fn::Select': ([index, list]: [number, unknown[]]) => {
    if (index >= list.length) throw new Error(`Fn::Select cannot select nonexistent value at index ${index}`);
    return list[index];
  },
};

/** Evaluates a part of a template. It throws on any function that it does not know. */
export function evaluate(value: unknown, scope: Scope): unknown {
  if (Array.isArray(value)) return value.map((item) => evaluate(item, scope));
  if (!isMapping(value)) return value;

  const entries = Object.entries(value).map(([name, inner]) => [name, evaluate(inner, scope)] as const);
  const [[name, argument] = ['']] = entries;
  if (!isIntrinsic(value)) return Object.fromEntries(entries);
  const intrinsic = FUNCTIONS[name];
  if (!intrinsic) throw new Error(`The rehearsal does not know ${name}`);
  return intrinsic(argument as never, scope);
}

export function isIntrinsic(value: Mapping): boolean {
  const [name = '', ...others] = Object.keys(value);
  return others.length === 0 && /^(Ref$|Fn::)/.test(name);
}

/** The names of the exports that a part of a template imports. */
export function importsIn(value: unknown): string[] {
  const imports = JSON.stringify(value ?? {}).matchAll(/(?<!\\)"Fn::ImportValue":"([^"]+)"/g);
  return [...imports].flatMap(([, name]) => name ?? []);
}

/** The logical IDs that a part of a template refers to. */
export function referencesIn(value: unknown): string[] {
  const references = JSON.stringify(value ?? {}).matchAll(/(?<!\\)"(?:Ref":|Fn::GetAtt":\[)"(\w+)"/g);
  return [...references].flatMap(([, name]) => name ?? []);
}

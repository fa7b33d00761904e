/** Reading a template without deploying it. */
import { isMapping, type Mapping } from '../../spec/data';
import { placeholder } from '../../spec/placeholders';
import { sha256 } from '../../store/digest';

export interface Resource {
  readonly id: string;
  readonly Type: string;
  readonly Properties: Mapping;
  readonly Metadata?: Mapping;
  readonly DeletionPolicy?: string;
  readonly UpdatePolicy?: Mapping;
}

export function resourcesOf(template: unknown): Resource[] {
  const resources = isMapping(template) && isMapping(template.Resources) ? template.Resources : {};
  return Object.entries(resources).map(([id, one]) => ({ Properties: {}, ...(one as object), id }) as Resource);
}

export function isIntrinsic(value: unknown): value is Mapping {
  const [name = '', another] = isMapping(value) ? Object.keys(value) : [];
  return another === undefined && /^(Ref$|Fn::)/.test(name);
}

/** An expression as text, with a placeholder for each thing that it refers to. The same thing gets the same name. */
export function textOf(expression: unknown): string {
  if (!isIntrinsic(expression)) return typeof expression === 'string' ? expression : JSON.stringify(expression ?? null);
  const [[name, argument]] = Object.entries(expression) as [[string, unknown]];
  const parts: unknown[] = [argument].flat();

  if (name === 'Fn::Join' && Array.isArray(parts[1])) return parts[1].map(textOf).join(String(parts[0]));
  if (name === 'Fn::Base64') return textOf(argument);
  if (name === 'Fn::Sub' && typeof argument === 'string')
    return argument.replace(/\$\{([^!}][^}]*)\}/g, (_, id: string) => reference(id));
  if (['Ref', 'Fn::GetAtt', 'Fn::ImportValue'].includes(name) && parts.every((part) => typeof part === 'string'))
    return reference(parts.join('.'));
  if (name === 'Fn::GetStackOutput' && isMapping(argument))
    return reference([argument.StackName, argument.OutputName].map(String).join(':'));
  return reference(`${name}-${sha256(JSON.stringify([argument])).slice(0, 8)}`);
}

function reference(name: string): string {
  return placeholder('value', name.replace(/[<>\s]/g, '_'));
}

/** The resources that a part of a template refers to. */
export function referredBy(value: unknown, resources: readonly Resource[]): Resource[] {
  const references = JSON.stringify(value ?? null).matchAll(/(?<!\\)"(?:Ref":|Fn::GetAtt":\[)"(\w+)"/g);
  return [...references].flatMap(([, id]) => resources.find((one) => one.id === id) ?? []);
}

/** Seeds and outlines, with each CDK token named after what it refers to, since its number moves. */
import { type Outline, OUTLINE_FORMAT, type OutlineEntry } from '../../plan/outline';
import type { Seed } from '../../protocol/seed';
import { PROTOCOL } from '../../protocol/version';
import { readSeed } from '../../protocol/written-seed';
import type { Mapping } from '../../spec/data';
import { fill, fromWritten, mapStrings, placeholder } from '../../spec/placeholders';
import { withoutRolePath } from '../../spec/values';
import { Failure } from '../failure';
import { textOf } from './expressions';
import type { Stack } from './stacks';

export async function seedAt(stack: Stack, uri: unknown): Promise<Seed | Error> {
  const json = await stack.asset(textOf(uri));
  if (json instanceof Error) return json;
  expectKnown(stack, (parse(stack, json) as Seed).protocol, PROTOCOL);
  return readSeed(json);
}

export async function outlineAt(stack: Stack, entry?: OutlineEntry): Promise<Outline | Error> {
  if (!entry) return new Error('an earlier cdk-kubeseed deployed it, which kept no record of them');
  const json = await stack.asset(textOf(entry.Asset));
  if (json instanceof Error) return json;
  const outline = mapStrings(parse(stack, json) as Outline, fromWritten);
  expectKnown(stack, outline.format, OUTLINE_FORMAT);
  return { ...outline, options: withTokens(outline.options, parse(stack, entry.Tokens) as Mapping) };
}

/** `values` holds each token's expression. The values that are ours, such as the endpoint, keep their names. */
export function withTokens<T>(data: T, values: Mapping): T {
  return mapStrings(data, (text) =>
    fill(text, ({ kind, name }) => {
      if (!name.startsWith('token-') || !(name in values)) return placeholder(kind, name);
      return kind === 'iam-arn' ? withoutRolePath(textOf(values[name])) : textOf(values[name]);
    }),
  );
}

function parse({ name }: Stack, json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw new Failure(`An asset of ${name} is damaged.`);
  }
}

function expectKnown({ name }: Stack, version = 0, newest: number): void {
  if (version > newest) throw new Failure(`${name} was made by a later cdk-kubeseed. Upgrade this one.`);
}

/** How long a part of a template is once CloudFormation has filled in its references. */
import { Aws, type IResolvable, Stack, Token, Tokenization } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import type { Amount } from '../checks/aws-limits';
import { isMapping } from '../spec/data';

const REGION: Amount = { least: 9, likely: 14 };
const LENGTHS: Partial<Record<string, Amount>> = {
  'AWS::AccountId': { least: 12, likely: 12 },
  'AWS::Partition': { least: 3, likely: 10 },
  'AWS::Region': REGION,
  'AWS::URLSuffix': { least: 13, likely: 16 },
  'AWS::StackId': { least: 89, likely: 150 },
};
/** The assumed length of a value that only the deploy knows. The CDK assumes the same of an ARN. */
const UNKNOWN: Amount = { least: 1, likely: 150 };

/** In bytes: of a string itself, or of other data as JSON without white space. */
export function sizeOf(scope: IConstruct, value: unknown): Amount {
  const resolved: unknown = Stack.of(scope).resolve(value);
  const size = (guess: keyof Amount) => {
    const filled = fillIn(resolved, guess);
    return Buffer.byteLength(typeof filled === 'string' ? filled : JSON.stringify(filled ?? ''));
  };
  return { least: size('least'), likely: size('likely') };
}

/** The likely length of data as JSON. It resolves no token, since a lazy one has no value until the app is complete. */
export function likelyLengthOf(data: object): number {
  const standIn = (token: IResolvable) => 'x'.repeat(isPartOfEnvironment(token) ? REGION.likely : UNKNOWN.likely);
  const fragments = Tokenization.reverseString(JSON.stringify(data)).mapTokens({ mapToken: standIn });
  return String(fragments.join({ join: (left: string, right: string) => left + right })).length;
}

/** Whether a token stands for the partition, the region or the account. */
export function isPartOfEnvironment(token: IResolvable): boolean {
  return [Aws.PARTITION, Aws.REGION, Aws.ACCOUNT_ID].includes(Token.asString(token));
}

export function sum(amounts: Amount[]): Amount {
  const total = (guess: keyof Amount) => amounts.reduce((sofar, amount) => sofar + amount[guess], 0);
  return { least: total('least'), likely: total('likely') };
}

function fillIn(value: unknown, guess: keyof Amount): unknown {
  if (Array.isArray(value)) return value.map((item) => fillIn(item, guess));
  if (!isMapping(value)) return value;

  const standIn = (name = '') => 'x'.repeat((LENGTHS[name] ?? UNKNOWN)[guess]);
  const { Ref: reference, 'Fn::Join': joined, 'Fn::Sub': text, 'Fn::Base64': encoded } = value;
  if (typeof reference === 'string') return standIn(reference);
  if (typeof text === 'string') return text.replace(/\$\{(.*?)\}/g, (_, name: string) => standIn(name));
  if (Array.isArray(joined)) return [fillIn(joined[1], guess)].flat().join(String(joined[0]));
  // EC2 measures user data before it is encoded.
  if (encoded !== undefined) return fillIn(encoded, guess);
  if (Object.keys(value).some((key) => key.startsWith('Fn::'))) return standIn();
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fillIn(item, guess)]));
}

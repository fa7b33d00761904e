/** What only the deploy knows, by the names that a plan has for it. */
import { Stack } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import type { ValueName } from '../protocol/conventions';
import { fill, mapStrings, placeholdersIn } from '../spec/placeholders';
import type { UserTokens } from './user-tokens';

export type Values = Partial<Record<ValueName, string>>;

/** The values of a stack, of the cluster and of the user's CDK tokens together. */
export class KnownValues {
  private readonly known: Record<string, string | undefined>;

  constructor(scope: Construct, values: Values, tokens: UserTokens) {
    const { region, partition, account, urlSuffix } = Stack.of(scope);
    this.known = { region, partition, account, 'url-suffix': urlSuffix, ...values, ...tokens.values };
  }

  /** The values that some data uses, for the deploy handler to fill in. */
  usedBy(data: unknown): Record<string, string> {
    const used = placeholdersIn(JSON.stringify(data)).filter(({ kind }) =>
      ['value', 'iam-arn', 'number'].includes(kind),
    );
    return Object.fromEntries(used.map(({ name }) => [name, this.get(name)]));
  }

  /** The data with CDK tokens in place of its placeholders, for CloudFormation to fill in. */
  filledIn<T>(data: T): T {
    return mapStrings(data, (text) => fill(text, ({ name }) => this.get(name)));
  }

  private get(name: string): string {
    const found = this.known[name];
    if (found === undefined) throw new Error(`The plan uses the value ${name}, which nothing supplies`);
    return found;
  }
}

import { Token, Tokenization } from 'aws-cdk-lib';
import { fill, mapStrings, placeholder, PLACEHOLDER_PREFIX } from '../spec/placeholders';

/**
 * Takes the CDK tokens out of props, so that the plan is plain data. They are numbered in the order in which they
 * stand, not by CDK's own counter, which moves whenever anything else in the app makes a token.
 */
export class UserTokens {
  /** By placeholder name. */
  readonly values: Record<string, string> = {};

  extract<T>(props: T): T {
    return mapStrings(props, (text) =>
      Token.isUnresolved(text) ? this.replaceTokens(this.escape(text)) : this.escape(text),
    );
  }

  /** Puts the tokens back, for what CloudFormation itself has to read. */
  restore<T>(data: T): T {
    return mapStrings(data, (text) => fill(text, ({ kind, name }) => this.values[name] ?? placeholder(kind, name)));
  }

  private replaceTokens(text: string): string {
    const fragments = Tokenization.reverseString(text).mapTokens({
      mapToken: (token) => this.register(Token.asString(token)),
    });
    return String(fragments.join({ join: (left: string, right: string) => left + right }));
  }

  /** Text that only looks like a placeholder travels as a value, and so arrives as it was written. */
  private escape(literal: string): string {
    return literal.replaceAll(PLACEHOLDER_PREFIX, () => this.register(PLACEHOLDER_PREFIX));
  }

  private register(value: string): string {
    const names = Object.keys(this.values);
    const name = names.find((one) => this.values[one] === value) ?? `token-${names.length}`;
    this.values[name] = value;
    return placeholder('value', name);
  }
}

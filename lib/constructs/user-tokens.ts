import { Token, Tokenization } from 'aws-cdk-lib';
import { isMapping } from '../spec/data';
import { formatBytes, LIMITS } from '../spec/limits';
import { fill, mapStrings, placeholder, spell } from '../spec/placeholders';
import { ConfigurationError } from './findings';

/**
 * Takes the CDK tokens out of props, so that the plan is plain data. They are numbered in the order in which they
 * stand, not by CDK's own counter, which moves whenever anything else in the app makes a token.
 */
export class UserTokens {
  /** By placeholder name. */
  readonly values: Record<string, string> = {};
  private readonly names = new Map<string, string>();
  /** Tokens that no placeholder can stand for, each with the way out. They keep CDK's own spelling. */
  private readonly unfillable = new Map<string, string>();

  /** A copy that knows these tokens by the same names, and numbers further tokens after them. */
  copy(): UserTokens {
    const copy = new UserTokens();
    for (const token of this.names.keys()) copy.register(token);
    for (const [token, fault] of this.unfillable) copy.unfillable.set(token, fault);
    return copy;
  }

  extract<T>(props: T): T {
    return JSON.parse(JSON.stringify(props, withinLimit()), (key, value: unknown) => {
      if (Token.isUnresolved(key))
        this.unfillable.set(key, `The key ${key} is a CDK token. Spell the key out; its value may be a token.`);
      if (Array.isArray(value) && Token.isUnresolved(value))
        this.unfillable.set(String(value[0]), `The list ${key} is a CDK token. Give its items, as with Fn.select().`);
      return typeof value === 'string' && Token.isUnresolved(value) ? this.replaceTokens(value) : value;
    }) as T;
  }

  /** The same for data without a schema, in which a token may also stand for a number, or be no string at all. */
  extractData<T>(data: T): T {
    const withText = (value: unknown): unknown => {
      if (typeof value === 'number' && Token.isUnresolved(value))
        return this.register(Tokenization.stringifyNumber(value), 'number');
      if (Tokenization.isResolvable(value)) return Token.asString(value);
      if (Array.isArray(value)) return value.map(withText);
      const isPlain = isMapping(value) && !('toJSON' in value);
      return isPlain ? Object.fromEntries(Object.entries(value).map(([name, one]) => [name, withText(one)])) : value;
    };
    return this.extract(withText(data) as T);
  }

  /** Puts the tokens back, for what CloudFormation itself has to read. */
  restore<T>(data: T): T {
    return mapStrings(data, (text) => fill(text, (found) => this.values[found.name] ?? spell(found)));
  }

  /** What is wrong with a seed's JSON, if a node would get CDK's spelling of a token in place of its value. */
  faultsIn(json: string): string[] {
    const isIn = (text: string) => json.includes(JSON.stringify(text).slice(1, -1));
    return [...this.unfillable].filter(([text]) => isIn(text)).map(([, fault]) => fault);
  }

  private replaceTokens(text: string): string {
    const fragments = Tokenization.reverseString(text).mapTokens({
      mapToken: (token) => this.register(Token.asString(token)),
    });
    return String(fragments.join({ join: (left: string, right: string) => left + right }));
  }

  private register(value: string, kind: 'value' | 'number' = 'value'): string {
    const name = this.names.get(value) ?? `token-${this.names.size}`;
    this.names.set(value, name);
    this.values[name] = value;
    return placeholder(kind, name);
  }
}

/** A replacer that stops before one long text, used many times, outgrows the longest string that Node.js can hold. */
function withinLimit(): (key: string, value: unknown) => unknown {
  let length = 0;
  return (key, value) => {
    if (typeof value !== 'string' || (length += value.length) <= LIMITS.propsBytes) return value;
    const cause = `With ${key}, the props hold more than ${formatBytes(LIMITS.propsBytes)} of text`;
    throw new ConfigurationError(`${cause}. Deliver large files with s3Uri.`);
  };
}

/** IAM's policy evaluation, for the grammar that our templates use. Anything else throws. */

type OneOrMany = string | string[];

export interface Statement {
  readonly Effect: 'Allow' | 'Deny';
  readonly Principal?: '*' | { readonly AWS?: OneOrMany };
  readonly Action?: OneOrMany;
  readonly NotAction?: OneOrMany;
  readonly Resource?: OneOrMany;
  readonly NotResource?: OneOrMany;
  readonly Condition?: Record<string, Record<string, OneOrMany>>;
}

export interface PolicyDocument {
  readonly Statement: readonly Statement[];
}

export interface Access {
  readonly principal: string;
  readonly action: string;
  readonly resource: string;
  readonly context?: Readonly<Record<string, string | undefined>>;
}

const OPERATORS: Partial<Record<string, (wanted: string, actual: string | undefined) => boolean>> = {
  StringEquals: (wanted, actual) => wanted === actual,
  Bool: (wanted, actual) => wanted === actual,
  StringLike: (wanted, actual) => actual !== undefined && matches(wanted, actual),
  ArnEquals: (wanted, actual) => actual !== undefined && matches(wanted, actual),
  ArnLike: (wanted, actual) => actual !== undefined && matches(wanted, actual),
  Null: (wanted, actual) => String(actual === undefined) === wanted,
};

/** Within one account: some statement of the role's or the resource's allows it, and none denies it. */
export function isAllowed(statements: readonly Statement[], access: Access): boolean {
  const effects = statements.filter((statement) => applies(statement, access)).map(({ Effect }) => Effect);
  return effects.includes('Allow') && !effects.includes('Deny');
}

function applies({ Principal = '*', Condition = {}, ...statement }: Statement, access: Access): boolean {
  const context: Access['context'] = {
    'aws:PrincipalArn': access.principal,
    'aws:SecureTransport': 'true',
    ...access.context,
  };
  const covers = (value: string, listed?: OneOrMany, excluded?: OneOrMany) =>
    [listed ?? excluded ?? []].flat().some((pattern) => matches(pattern, value)) === (listed !== undefined);

  return (
    (Principal === '*' || covers(access.principal, Principal.AWS ?? [])) &&
    covers(access.action, statement.Action, statement.NotAction) &&
    covers(access.resource, statement.Resource, statement.NotResource) &&
    Object.entries(Condition).every(([name, keys]) => {
      const operator = OPERATORS[name];
      if (!operator) throw new Error(`The rehearsal does not know the condition operator ${name}`);
      return Object.entries(keys).every(([key, wanted]) => [wanted].flat().some((one) => operator(one, context[key])));
    })
  );
}

function matches(pattern: string, value: string): boolean {
  const source = pattern
    .replace(/[.+^${}()|[\]\\]/g, '\\$&')
    .replaceAll('*', '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`).test(value);
}

/** A resource's tags, as condition keys. */
export function resourceTags(tags: Readonly<Record<string, string>>): Access['context'] {
  return Object.fromEntries(Object.entries(tags).map(([key, value]) => [`aws:ResourceTag/${key}`, value]));
}

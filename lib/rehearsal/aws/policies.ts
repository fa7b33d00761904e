/** IAM's policy evaluation, for the grammar that our templates use. Anything else throws. */

type OneOrMany = string | string[];

export interface Statement {
  readonly Effect: 'Allow' | 'Deny';
  readonly Principal?: '*' | Readonly<Partial<Record<'AWS' | 'Service' | 'Federated', OneOrMany>>>;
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
  readonly context?: Readonly<Record<string, OneOrMany | undefined>>;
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

  // A pattern with a variable that has no value matches nothing.
  const filled = (patterns?: OneOrMany) =>
    patterns &&
    [patterns].flat().map((one) => one.replace(/\$\{(.+?)\}/g, (_, key: string) => String(context[key] ?? '\0')));

  return (
    (Principal === '*' || covers(access.principal, Object.values(Principal).flat())) &&
    covers(access.action, statement.Action, statement.NotAction) &&
    covers(access.resource, filled(statement.Resource), filled(statement.NotResource)) &&
    Object.entries(Condition).every(([operator, keys]) =>
      Object.entries(keys).every(([key, wanted]) => holds(operator, [wanted].flat(), context[key])),
    )
  );
}

/** Whether one key of a condition holds. The operator may be negated, or have a prefix for lists or `IfExists`. */
function holds(name: string, wanted: string[], actual: OneOrMany | undefined): boolean {
  const [, quantifier, base = '', ifExists] = /^(?:(ForAllValues|ForAnyValue):)?(.*?)(IfExists)?$/.exec(name) ?? [];
  const operator = OPERATORS[base.replace('Not', '')];
  if (!operator) throw new Error(`The rehearsal does not know the condition operator ${name}`);
  const test = (one?: string) => wanted.some((value) => operator(value, one)) !== base.includes('Not');

  if (actual === undefined) return Boolean(ifExists) || (quantifier ? quantifier === 'ForAllValues' : test());
  return quantifier === 'ForAllValues' ? [actual].flat().every(test) : [actual].flat().some(test);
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

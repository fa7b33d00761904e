/** Reads a KMS key's policy as far as that can be done without the request. `undefined` is "it depends". */
type Answer = boolean | undefined;
type List = string | string[];
type Principal = string | { readonly AWS?: List };

interface Statement {
  readonly Effect: string;
  readonly Principal?: Principal;
  readonly NotPrincipal?: Principal;
  readonly Action?: List;
  readonly NotAction?: List;
  readonly Condition?: Record<string, Record<string, List | boolean>>;
}

export interface KeyUse {
  readonly roleArn: string;
  /** The ways in which a policy names the role's account. */
  readonly account: string[];
  readonly action: string;
  /** The condition keys whose values are known, in lower case. */
  readonly context: Partial<Record<string, string>>;
}

export function policyDecides(policy: string, use: KeyUse): { allows: Answer; denies: Answer } {
  const statements = [(JSON.parse(policy) as { Statement: Statement | Statement[] }).Statement].flat();
  const decides = (effect: string, principals: string[]) =>
    some(statements.filter(({ Effect }) => Effect === effect).map((one) => applies(one, principals, use)));
  // A statement that allows an account only lets its IAM policies decide, and the policies of a service-linked role
  // give it no key.
  return { allows: decides('Allow', ['*', use.roleArn]), denies: decides('Deny', ['*', use.roleArn, ...use.account]) };
}

export function some(answers: Answer[]): Answer {
  if (answers.includes(true)) return true;
  return answers.includes(undefined) ? undefined : false;
}

function every(answers: Answer[]): Answer {
  if (answers.includes(false)) return false;
  return answers.includes(undefined) ? undefined : true;
}

function applies(statement: Statement, principals: string[], { action, context }: KeyUse): Answer {
  const { Principal, Action, NotAction = [], Condition = {} } = statement;
  const named = typeof Principal === 'object' ? Principal.AWS : Principal;
  const isFor = statement.NotPrincipal ? undefined : [named ?? []].flat().some((one) => principals.includes(one));
  const covers = (patterns: List) => [patterns].flat().some((one) => isLike(one.toLowerCase(), action.toLowerCase()));
  const conditions = Object.entries(Condition).flatMap(([operator, tests]) =>
    Object.entries(tests).map(([key, wanted]) =>
      holds(operator, context[key.toLowerCase()], [wanted].flat().map(String)),
    ),
  );
  return every([isFor, Action ? covers(Action) : !covers(NotAction), ...conditions]);
}

function holds(operator: string, value: string | undefined, wanted: string[]): Answer {
  const isKnown = /^(For\w+:)?(Bool|(String|Arn)(Not)?(Equals|Like))(IfExists)?$/.test(operator);
  if (!isKnown || value === undefined || wanted.some((one) => one.includes('${'))) return undefined;
  const matches = wanted.some((one) => (/Arn|Like/.test(operator) ? isLike(one, value) : one === value));
  return operator.includes('Not') ? !matches : matches;
}

function isLike(pattern: string, text: string): boolean {
  const escaped = pattern.replace(/[.+^${}()|[\]\\]/g, '\\$&');
  return new RegExp(`^${escaped.replaceAll('?', '.').replaceAll('*', '.*')}$`).test(text);
}

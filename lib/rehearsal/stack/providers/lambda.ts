/** Functions, and the schedules that call them. */
import type { Created } from '../../resource';
import { description, harmless, labels, only, used } from '../vocabulary';
import { named } from './names';
import type { Context, Providers } from './provider';

interface LambdaFunction {
  readonly Code: { readonly S3Key: string };
  readonly Handler: string;
  readonly Role: string;
  readonly Timeout?: number;
  readonly Environment?: { readonly Variables: Record<string, string> };
}

interface Rule {
  readonly ScheduleExpression: string;
  readonly Targets: [{ readonly Arn: string; readonly Input: string }];
}

const DEFAULT_TIMEOUT_SECONDS = 3;
const hardware = harmless("A function has this machine's memory and disk.");
const PERMISSION = ['Action', 'FunctionName', 'Principal', 'SourceArn'];

export const lambda: Providers = {
  'AWS::Lambda::Function': {
    properties: {
      Code: { S3Key: used, S3Bucket: harmless("The key is the code's hash, and so is enough to find it.") },
      Handler: used,
      Role: used,
      Timeout: used,
      Environment: { Variables: used },
      Runtime: harmless('Our bundle is built for the oldest Node.js that can run a rehearsal.'),
      MemorySize: hardware,
      EphemeralStorage: hardware,
      LoggingConfig: harmless('What a function prints is kept in one place.'),
      Description: description,
      Tags: labels,
    },
    create: (properties: LambdaFunction, context) =>
      setFunction(named('lambda', 'function:', 64)(properties, context), properties, context),
    update: (properties: LambdaFunction, context) => setFunction(context.previous, properties, context),
    delete: (_, { stack, previous }) => stack.rehearsal.functions.deployed.delete(String(previous.attributes?.Arn)),
  },

  'AWS::Lambda::Permission': {
    properties: Object.fromEntries(
      PERMISSION.map((name) => [name, harmless("The CDK derives it from a rule's target, which is what is called.")]),
    ),
    replacedBy: PERMISSION,
    create: named('lambda', 'permission/', 100),
  },

  'AWS::Events::Rule': {
    properties: {
      ScheduleExpression: used,
      State: only('ENABLED'),
      Targets: { Arn: used, Input: used, Id: harmless('It only tells the targets of one rule apart.') },
      Description: description,
      Tags: labels,
    },
    create: (rule: Rule, context) => schedule(named('events', 'rule/', 64)(rule, context), rule, context),
    update: (rule: Rule, context) => schedule(context.previous, rule, context),
    delete: (_, { stack, previous }) => stack.rehearsal.functions.unschedule(previous.ref),
  },
};

function setFunction(created: Created, properties: LambdaFunction, { stack }: Context): Created {
  const { Code, Handler, Role, Timeout = DEFAULT_TIMEOUT_SECONDS, Environment } = properties;
  const { functions } = stack.rehearsal;
  const code = functions.code.get(Code.S3Key);
  if (!code) throw new Error(`No asset has the key ${Code.S3Key}`);
  functions.deployed.set(String(created.attributes?.Arn), {
    code,
    handler: Handler,
    roleArn: Role,
    timeoutSeconds: Timeout,
    environment: Environment?.Variables,
  });
  return created;
}

function schedule(created: Created, { ScheduleExpression, Targets: [target] }: Rule, { stack }: Context): Created {
  const minutes = Number(/^rate\((\d+) minutes?\)$/.exec(ScheduleExpression)?.[1]);
  if (!minutes) throw new Error(`The rehearsal does not know the schedule ${ScheduleExpression}`);
  stack.rehearsal.functions.schedule(created.ref, target.Arn, JSON.parse(target.Input) as object, minutes);
  return created;
}

import { parseDuration } from '../../../spec/values';
import { harmless, used } from '../vocabulary';
import { arn } from './names';
import { type Context, inPlace, type Providers } from './provider';

/** The type of a resource that is left out. Its name and attributes are made up. */
export const ABSENT = 'Rehearsal::Absent';
export const WAIT_CONDITION = 'AWS::CloudFormation::WaitCondition';
export const CREATION_POLICY = { ResourceSignal: { Count: used, Timeout: used } };

export const cloudFormation: Providers = {
  [WAIT_CONDITION]: {
    properties: {},
    attributes: { CreationPolicy: CREATION_POLICY },
    async create(_, context) {
      await creationSignals(context);
      return { ref: context.logicalId };
    },
  },

  'AWS::CDK::Metadata': {
    properties: { Analytics: harmless('It tells AWS which constructs are in use.') },
    attributes: { Condition: harmless('Nothing depends on whether the resource exists.') },
    create: (_, { logicalId }) => ({ ref: logicalId }),
    update: inPlace,
  },

  [ABSENT]: {
    properties: {},
    create: (_, { logicalId }) => ({
      ref: logicalId,
      attributes: new Proxy(
        {},
        {
          get: (_, name) =>
            name === 'DomainName' ? 'absent.rehearsal.test' : arn('absent', `${logicalId}/${String(name)}`),
        },
      ),
    }),
  },
};

export function creationSignals(context: Context, counts?: (uniqueId: string) => boolean): Promise<void> {
  const { Count = 0, Timeout } = context.definition.CreationPolicy?.ResourceSignal ?? {};
  return signals(context, Count, Timeout, counts);
}

export function signals(
  { stack, logicalId }: Context,
  count: number,
  timeout = 'PT5M',
  counts?: (uniqueId: string) => boolean,
): Promise<void> {
  const seconds = parseDuration(timeout.slice('PT'.length).toLowerCase()) ?? 0;
  return stack.rehearsal.signals.wait(`${stack.id}/${logicalId}`, { count, seconds, counts });
}

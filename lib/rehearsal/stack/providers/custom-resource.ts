import type { Created } from '../../resource';
import type { CustomResourceResponse } from '../functions';
import type { Context, Provider } from './provider';

interface Properties {
  readonly ServiceToken: string;
  readonly ServiceTimeout?: number | string;
}

export const customResource: Provider = {
  // They all go to its function.
  properties: 'any',

  async create(properties: Properties, context) {
    const response = await send(properties, context, { RequestType: 'Create' });
    context.begun({ ref: response.PhysicalResourceId });
    return outcomeOf(response);
  },

  async update(properties: Properties, context) {
    const { ref, properties: old } = context.previous;
    if (properties.ServiceToken !== old.ServiceToken) throw new Error('Modifying service token is not allowed.');
    const request = { RequestType: 'Update', PhysicalResourceId: ref, OldResourceProperties: asStrings(old) };
    return outcomeOf(await send(properties, context, request));
  },

  async delete(properties: Properties, context) {
    outcomeOf(await send(properties, context, { RequestType: 'Delete', PhysicalResourceId: context.previous.ref }));
  },
};

function send(properties: Properties, { stack, logicalId, definition }: Context, fields: object) {
  const { ServiceToken, ServiceTimeout } = properties;
  const request = {
    ...fields,
    ResourceType: definition.Type,
    StackId: stack.id,
    LogicalResourceId: logicalId,
    ResourceProperties: asStrings(properties),
  };
  return stack.rehearsal.functions.invoke(ServiceToken, request, ServiceTimeout ? Number(ServiceTimeout) : undefined);
}

function outcomeOf({ Status, Reason, PhysicalResourceId, Data }: CustomResourceResponse): Created {
  if (Status !== 'SUCCESS') throw new Error(Reason);
  return { ref: PhysicalResourceId, attributes: Data };
}

/** CloudFormation hands every scalar over as a string. */
function asStrings(properties: unknown): unknown {
  return JSON.parse(JSON.stringify(properties), (_, value: unknown) =>
    typeof value === 'number' || typeof value === 'boolean' ? String(value) : value,
  );
}

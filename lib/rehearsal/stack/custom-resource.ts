import type { Context, Provider } from './providers';

function request(RequestType: string) {
  return async (properties: { ServiceToken: string }, { stack, logicalId, definition, previous }: Context) => {
    const { Status, Reason, PhysicalResourceId, Data } = await stack.rehearsal.functions.invoke(
      properties.ServiceToken,
      {
        RequestType,
        ResourceType: definition.Type,
        StackId: stack.id,
        LogicalResourceId: logicalId,
        PhysicalResourceId: previous?.ref,
        ResourceProperties: asStrings(properties),
        OldResourceProperties: RequestType === 'Update' ? asStrings(previous?.properties) : undefined,
      },
    );
    if (Status !== 'SUCCESS') throw new Error(Reason);
    return { ref: PhysicalResourceId, attributes: Data };
  };
}

/** CloudFormation hands every scalar over as a string. */
function asStrings(properties: unknown): unknown {
  return JSON.parse(JSON.stringify(properties), (_, value: unknown) =>
    typeof value === 'number' || typeof value === 'boolean' ? String(value) : value,
  );
}

export const customResource: Provider = {
  create: request('Create'),
  update: request('Update'),
  delete: request('Delete'),
};

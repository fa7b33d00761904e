import type { Stack } from '../stack/stack';
import type { Iam } from './iam';
import { AwsError, type Call, type Operations } from './protocol';

/** The part of CloudFormation that tells of stacks. */
export function stackOperations(iam: Iam, stacks: ReadonlyMap<string, Stack>): Operations {
  function stackOf({ caller, parameters: { StackName = '' } }: Call, action: string): Stack {
    const stack = [...stacks.values()].find(({ id, name }) => [id, name].includes(StackName));
    if (!stack) throw new AwsError('ValidationError', `Stack with id ${StackName} does not exist`);
    iam.require(caller, `cloudformation:${action}`, stack.id);
    return stack;
  }

  return {
    DescribeStacks(call) {
      const stack = stackOf(call, 'DescribeStacks');
      const { id: StackId, name: StackName, isProtected: EnableTerminationProtection } = stack;
      return { Stacks: { member: { StackId, StackName, StackStatus: stack.statusOf(), EnableTerminationProtection } } };
    },

    GetTemplate: (call) => ({ TemplateBody: stackOf(call, 'GetTemplate').templateBody }),

    DescribeStackEvents: (call) => ({
      StackEvents: { member: stackOf(call, 'DescribeStackEvents').events.toReversed() },
    }),

    DescribeStackResource(call) {
      const [stack, { LogicalResourceId = '' }] = [stackOf(call, 'DescribeStackResource'), call.parameters];
      const ResourceStatus = stack.has(LogicalResourceId) && stack.statusOf(LogicalResourceId);
      if (!ResourceStatus)
        throw new AwsError('ValidationError', `Resource ${LogicalResourceId} does not exist for stack ${stack.name}`);
      return { StackResourceDetail: { ResourceStatus } };
    },

    ListStackResources(call) {
      const stack = stackOf(call, 'ListStackResources');
      const member = [...stack.resources].map(([LogicalResourceId, { ref }]) => ({
        LogicalResourceId,
        PhysicalResourceId: ref,
        ResourceStatus: stack.statusOf(LogicalResourceId),
      }));
      return { StackResourceSummaries: { member } };
    },

    UpdateTerminationProtection(call) {
      stackOf(call, 'UpdateTerminationProtection').isProtected = call.parameters.EnableTerminationProtection === 'true';
      return {};
    },
  };
}

import { App, Stack } from 'aws-cdk-lib';
import { referencesIn } from '../../lib/rehearsal/stack/intrinsics';

/** The logical IDs of all that CloudFormation creates before a resource, and deletes after it. */
export function prerequisitesOf(resources, id, found = new Set()) {
  const { DependsOn = [], Properties = {} } = resources[id];
  for (const other of [...DependsOn, ...referencesIn(Properties)].filter((one) => resources[one] && !found.has(one)))
    prerequisitesOf(resources, other, found.add(other));
  return found;
}

const REGION = 'ap-southeast-2';
const ACCOUNT = '111122223333';

/** Each stack's resources, with every reference replaced by a name as long as AWS makes it. */
export function resolvedStacks(construct) {
  const { stacks } = App.of(Stack.of(construct)).synth();
  const exported = stacks.flatMap((stack) => Object.values(stack.template.Outputs ?? {}).map((one) => [stack, one]));

  function resolve(stack, value) {
    if (Array.isArray(value)) return value.map((item) => resolve(stack, item));
    if (typeof value !== 'object') return value;
    const [[name, argument] = []] = Object.entries(value);
    if (name === 'Ref') return nameOf(stack, argument);
    if (name === 'Fn::GetAtt') return `arn:aws:service:${REGION}:${ACCOUNT}:type/${nameOf(stack, argument[0])}`;
    if (name === 'Fn::Join') return resolve(stack, argument[1]).join(argument[0]);
    if (name === 'Fn::Sub') return argument.replace(/\$\{(.*?)\}/g, (_, id) => nameOf(stack, id));
    if (name === 'Fn::ImportValue') {
      const [producer, output] = exported.find(([, { Export }]) => Export?.Name === argument);
      return resolve(producer, output.Value);
    }
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolve(stack, item)]));
  }
  return stacks.map((stack) => resolve(stack, stack.template.Resources));
}

function nameOf({ stackName, template }, id) {
  const pseudo = {
    'AWS::Partition': 'aws',
    'AWS::Region': REGION,
    'AWS::AccountId': ACCOUNT,
    'AWS::StackId': `arn:aws:cloudformation:${REGION}:${ACCOUNT}:stack/${stackName}/${'0'.repeat(36)}`,
  };
  const name = `${stackName.slice(0, 20)}-${id.slice(0, 30)}-0123456789ab`;
  const isSecret = template.Resources[id]?.Type === 'AWS::SecretsManager::Secret';
  return pseudo[id] ?? (isSecret ? `arn:aws:secretsmanager:${REGION}:${ACCOUNT}:secret:${name}-AbCdEf` : name);
}

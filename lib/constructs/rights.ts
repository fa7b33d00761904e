import { type CfnResource, Names, Stack } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { AWS_LIMITS } from '../spec/limits';
import { acknowledgeWildcards } from './acknowledgements';
import { policyNameOf } from './policy';
import { likelyLengthOf } from './sizes';

/** What one stack may take of a role's inline policies, whose total is limited. */
const INLINE_SHARE = 900;

/** A policy, and how many more characters it takes. */
interface Holder {
  readonly policy: iam.Policy | iam.ManagedPolicy;
  readonly statements: Map<string, iam.PolicyStatement>;
  room: number;
}

/**
 * What many constructs need of one role, within IAM's limits: each right is granted once, and managed policies are
 * added as they fill up. Whatever uses a right has to depend on this construct.
 */
export class Rights extends Construct {
  /** The rights that the role has from the stack of `scope`. It need not be the role's stack, which is left as it is. */
  static inStackOf(scope: Construct, id: string, role: iam.IRole): Rights {
    // The shared construct is not below `scope`. The next worker group depends on it too, and the user may have `scope`
    // depend on that group.
    const [stack, sharedId] = [Stack.of(scope), `${id}Of${Names.uniqueId(role)}`];
    const found = stack.node.tryFindChild(sharedId);
    if (found instanceof Rights) return found;

    const rights = new Rights(stack, sharedId, role);
    const policy = new iam.Policy(rights, 'Inline', { roles: [role], policyName: policyNameOf(scope, id) });
    // Version 0.1.0 gave each group a policy, and may have filled the role. An upgrade deletes those only at its end, so
    // this one takes the place of the first.
    resourceOf(policy).overrideLogicalId(logicalIdOfPolicy(scope, id));
    rights.addHolder(policy, INLINE_SHARE);
    return rights;
  }

  private readonly holders: Holder[] = [];
  private readonly granted = new Set<string>();

  constructor(
    scope: Construct,
    id: string,
    private readonly role: iam.IRole,
  ) {
    super(scope, id);
  }

  has(actions: string[], resource: string, conditions?: iam.Conditions): boolean {
    return this.granted.has(JSON.stringify([actions, resource, conditions]));
  }

  allow(actions: string[], resources: string[], conditions?: iam.Conditions): void {
    for (const resource of resources)
      if (!this.has(actions, resource, conditions)) this.add(actions, resource, conditions);
  }

  /**
   * Like `allow`, for a resource that the CDK spells with a new token each time. It is resolved now, so it must not be
   * a user's lazy value.
   */
  allowByValue(actions: string[], resource: string): void {
    const key = JSON.stringify([actions, Stack.of(this).resolve(resource)]);
    if (!this.granted.has(key)) this.allow(actions, [resource]);
    this.granted.add(key);
  }

  private add(actions: string[], resource: string, conditions?: iam.Conditions): void {
    const kind = JSON.stringify([actions, conditions]);
    const frame = likelyLengthOf({ Effect: 'Allow', Action: actions, Resource: [], Condition: conditions });
    const item = likelyLengthOf([resource]);
    const costIn = ({ statements }: Holder) => (statements.has(kind) ? item : frame + item);

    const holder = this.holders.find((one) => costIn(one) <= one.room) ?? this.addManagedPolicy();
    holder.room -= costIn(holder);
    let statement = holder.statements.get(kind);
    if (!statement) {
      statement = new iam.PolicyStatement({ actions, conditions });
      holder.statements.set(kind, statement);
      holder.policy.addStatements(statement);
    }
    statement.addResources(resource);
    acknowledgeWildcards(holder.policy, actions, [resource]);
    this.granted.add(JSON.stringify([actions, resource, conditions]));
  }

  private addManagedPolicy(): Holder {
    const policy = new iam.ManagedPolicy(this, `Part${this.holders.length}`, { roles: [this.role] });
    return this.addHolder(policy, AWS_LIMITS.managedPolicySize.most);
  }

  private addHolder(policy: Holder['policy'], size: number): Holder {
    const holder = {
      policy,
      statements: new Map(),
      room: size - likelyLengthOf({ Version: '2012-10-17', Statement: [] }),
    };
    this.holders.push(holder);
    return holder;
  }
}

/** The logical ID that a policy would have at this place. */
function logicalIdOfPolicy(scope: Construct, id: string): string {
  const logicalId = Stack.of(scope).getLogicalId(resourceOf(new iam.Policy(scope, id)));
  scope.node.tryRemoveChild(id);
  return logicalId;
}

function resourceOf(policy: iam.Policy): CfnResource {
  return policy.node.defaultChild as CfnResource;
}

import { Lazy, Names, Stack, Stage } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import { type Construct, DependencyGroup } from 'constructs';
import { needs, stacksIn, topOf } from './stack-order';

type Place = 'role' | 'resource';
type AddToRole = (statement: iam.PolicyStatement) => iam.AddToPrincipalPolicyResult;

/**
 * Places grants to a role so that they make no cycle of stacks. A policy names both the role and the resource, so it
 * has to be in whichever of their two stacks is deployed later. Which one that is shows only once the app is complete.
 */
export class CrossStackGrants {
  private readonly documents = new Map<Stack, iam.PolicyDocument>();

  constructor(
    private readonly scope: Construct,
    private readonly role: iam.Role,
    /** Whose stack gets the policy where neither needs the other. */
    private readonly preferred: Place,
  ) {}

  /** `addToRole` gets what names no resource of another stack. */
  add(statement: iam.PolicyStatement, addToRole: AddToRole): iam.AddToPrincipalPolicyResult {
    const owners = statement.resources.map((resource) => this.otherStackOf(resource));
    if (!owners.some(Boolean)) return addToRole(statement);
    for (const owner of new Set(owners)) {
      const part = statement.copy({ resources: statement.resources.filter((_, index) => owners[index] === owner) });
      if (owner) this.documentFor(owner).addStatements(part);
      else addToRole(part);
    }
    return { statementAdded: true, policyDependable: new DependencyGroup() };
  }

  private otherStackOf(resource: string): Stack | undefined {
    const home = topOf(Stack.of(this.role));
    const isNeighbour = (stack: Stack) =>
      topOf(stack) !== home && topOf(stack).environment === home.environment && Stage.of(stack) === Stage.of(home);
    return stacksIn(this.role, () => resource).find(isNeighbour);
  }

  private documentFor(owner: Stack): iam.PolicyDocument {
    const known = this.documents.get(owner);
    if (known) return known;
    const [{ role, scope }, document] = [this, new iam.PolicyDocument()];
    this.documents.set(owner, document);

    const place = () => placeOfPolicies(topOf(Stack.of(role)), topOf(owner), this.preferred);
    new PolicyIfChosen(scope, `GrantsOf${Names.uniqueId(owner)}`, role, document, () => place() === 'role');
    new PolicyIfChosen(owner, `GrantsTo${Names.uniqueId(scope)}`, role, document, () => place() === 'resource');
    return document;
  }
}

const places = new WeakMap<Stack, Map<Stack, Place | 'undecided'>>();

function placeOfPolicies(ofRole: Stack, ofResource: Stack, preferred: Place): Place | 'undecided' | undefined {
  const known = places.get(ofRole) ?? new Map<Stack, Place | 'undecided'>();
  places.set(ofRole, known);
  if (!known.has(ofResource)) {
    // While the stacks are searched, the policy is in neither.
    known.set(ofResource, 'undecided');
    const isRolesLater = preferred === 'role' ? !needs(ofResource, ofRole) : needs(ofRole, ofResource);
    known.set(ofResource, isRolesLater ? 'role' : 'resource');
  }
  return known.get(ofResource);
}

class PolicyIfChosen extends iam.CfnPolicy {
  constructor(
    scope: Construct,
    id: string,
    role: iam.Role,
    policyDocument: iam.PolicyDocument,
    private readonly isChosen: () => boolean,
  ) {
    // The two candidate policies have different names, because when a grant moves, the old policy is deleted after the
    // new one is made.
    super(scope, id, {
      policyName: id.slice(-128),
      // Only the chosen one counts towards the role's limit.
      roles: Lazy.uncachedList({ produce: () => (isChosen() ? [role.roleName] : []) }),
      policyDocument,
    });
  }

  protected override shouldSynthesize(): boolean {
    return this.isChosen();
  }
}

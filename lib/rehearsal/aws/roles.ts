/** A role's policies, within IAM's default quotas. */
import type { PolicyDocument } from './policies';
import { AwsError } from './protocol';

const INLINE_CHARACTERS = 10_240;
const MANAGED_CHARACTERS = 6144;
const TRUST_CHARACTERS = 2048;
const POLICIES_PER_ROLE = 10;

/** IAM does not count white space. */
export function sizeOf(document: PolicyDocument): number {
  return JSON.stringify(document).replace(/\s/g, '').length;
}

function limit(actual: number, allowed: number, message: string): void {
  if (actual > allowed) throw new AwsError('LimitExceeded', `${message} (it would be ${actual})`, 409);
}

export function checkManagedPolicy(document: PolicyDocument): void {
  limit(sizeOf(document), MANAGED_CHARACTERS, `Cannot exceed quota for PolicySize: ${MANAGED_CHARACTERS}`);
}

export class Role {
  /** By name. */
  readonly inline = new Map<string, PolicyDocument>();
  /** The ARNs of managed policies. */
  readonly attached = new Set<string>();
  trust?: PolicyDocument;
  tags: readonly { readonly Key: string; readonly Value: string }[] = [];

  constructor(private readonly name: string) {}

  /** The limit is on all of a role's inline policies together, whichever stacks they come from. */
  put(name: string, document: PolicyDocument): void {
    const size = [...new Map(this.inline).set(name, document).values()].reduce((sum, one) => sum + sizeOf(one), 0);
    limit(size, INLINE_CHARACTERS, `Maximum policy size of ${INLINE_CHARACTERS} bytes exceeded for role ${this.name}`);
    this.inline.set(name, document);
  }

  attach(arn: string): void {
    const count = new Set(this.attached).add(arn).size;
    limit(count, POLICIES_PER_ROLE, `Cannot exceed quota for PoliciesPerRole: ${POLICIES_PER_ROLE}`);
    this.attached.add(arn);
  }

  setTrust(document: PolicyDocument): void {
    limit(sizeOf(document), TRUST_CHARACTERS, `Cannot exceed quota for ACLSizePerRole: ${TRUST_CHARACTERS}`);
    this.trust = document;
  }
}

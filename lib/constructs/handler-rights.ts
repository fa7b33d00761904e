import { Stack } from 'aws-cdk-lib';
import type * as iam from 'aws-cdk-lib/aws-iam';
import { type Construct, DependencyGroup } from 'constructs';
import { Rights } from './rights';
import type { SeedStore } from './seed-store';

/** What the deploy handler needs for one seed, which may be in another stack than its store. */
export class HandlerRights extends DependencyGroup {
  readonly stack: Stack;
  private readonly shared: Rights;
  private readonly own: Rights;

  constructor(scope: Construct, store: SeedStore) {
    super();
    const isOwnersSeed = scope.node.scopes.some((one) => one === store.node.scope);
    this.stack = Stack.of(scope);
    this.shared = store.rights;
    this.own = isOwnersSeed ? store.rights : Rights.inStackOf(scope, 'HandlerPolicy', store.handlerRole);
    this.add(this.shared, this.own);
  }

  /**
   * Grants a right to a source that is read once and then remembered. The store's stack may hold the right, and may
   * drop it before this stack rolls back.
   */
  allow(actions: string[], resources: string[], conditions?: iam.Conditions): void {
    const missing = resources.filter((resource) => !this.shared.has(actions, resource, conditions));
    this.own.allow(actions, missing, conditions);
  }

  /** Grants a right to something that a rollback reads again. The right rolls back with this stack. */
  allowForRollback(actions: string[], resource: string): void {
    this.own.allowByValue(actions, resource);
  }
}

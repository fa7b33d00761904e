import { Construct } from 'constructs';
import { checkObjects } from '../checks/objects';
import type { ControlPlane } from './control-plane';
import { acceptedPlan } from './findings';
import { hostOf } from './host';
import { UserTokens } from './user-tokens';

export interface ManifestProps {
  /** The cluster, which may be in another stack. */
  readonly controlPlane: ControlPlane;
  /** Kubernetes objects. Their values may be CDK tokens. */
  readonly objects: object[];
}

/** Kubernetes objects that the deploy applies together, and deletes once they leave it. */
export class Manifest extends Construct {
  constructor(scope: Construct, id: string, { controlPlane, objects: given }: ManifestProps) {
    super(scope, id);
    const { blueprint, addons } = hostOf(controlPlane);
    const tokens = new UserTokens();
    const verdict = checkObjects(blueprint.plan, tokens.extractData([given].flat(2)));
    const objects = acceptedPlan(verdict, (one) => ({ ...one, owner: this }));

    // Its name is part of a ConfigMap's, and `status` shows it.
    const words =
      id
        .toLowerCase()
        .replace(/^manifest-/, '')
        .match(/[a-z0-9]+/g) ?? [];
    const name = `manifest.${[...words.slice(0, 8).map((word) => word.slice(0, 20)), this.node.addr.slice(2, 10)].join('-')}`;
    addons.install(this, { addon: { name, objects, key: [] }, tokens });
  }
}

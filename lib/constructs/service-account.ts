import type * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import type { PodRoleOptions } from '../spec/options';
import { baseOf, planPart } from './base';
import type { ControlPlane } from './control-plane';
import { ConfigurationError } from './findings';
import { checkLimitsAtSynth } from './limits';
import { PodPrincipal } from './pod-principal';
import { UserTokens } from './user-tokens';

export interface ServiceAccountProps extends PodRoleOptions {
  /** The cluster, which may be in another stack. It needs `serviceAccounts.iamRoles`. */
  readonly controlPlane: ControlPlane;
}

const PART = { key: ['serviceAccounts', 'roles', 0], noun: 'service account' };

/** A Kubernetes service account whose pods have an IAM role of their own. Grant to it from any stack. */
export class ServiceAccount extends Construct implements iam.IGrantable {
  /** For a pod's `serviceAccountName`. */
  readonly name: string;
  readonly namespace: string;
  readonly role: iam.IRole;
  readonly grantPrincipal: iam.IPrincipal;

  constructor(scope: Construct, id: string, { controlPlane, ...options }: ServiceAccountProps) {
    super(scope, id);
    const { cluster, addons, options: given } = baseOf(controlPlane);
    const tokens = new UserTokens();
    const serviceAccounts = { ...given.serviceAccounts, roles: [options] };
    const { masters } = planPart(this, controlPlane, tokens, { serviceAccounts }, PART);
    const [addon, wanted] = [masters.addons.findLast(({ namespace }) => namespace), masters.aws.podRoles.at(-1)];

    const { role } = addon && cluster.spec.iamRoles ? addons.install(this, { addon, tokens, role: wanted }) : {};
    if (!role) {
      const wayOut = `Give ${controlPlane.node.path} serviceAccounts: { iamRoles: true }`;
      throw new ConfigurationError(`${this.node.path}: The cluster has no IAM roles for pods. ${wayOut}.`);
    }
    checkLimitsAtSynth(this, { acknowledged: cluster.spec.acknowledge });
    this.name = options.name;
    this.namespace = options.namespace;
    this.role = role;
    this.grantPrincipal = new PodPrincipal(this, role);
  }
}

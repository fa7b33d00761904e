import type * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { SERVICE_ACCOUNT } from '../checks/parts';
import type { PodRoleOptions } from '../spec/options';
import { AnyStackPrincipal } from './any-stack-principal';
import type { ControlPlane } from './control-plane';
import { ConfigurationError } from './findings';
import { hostOf } from './host';
import { checkLimitsAtSynth } from './limits';
import { addClusterTags } from './tags';

export interface ServiceAccountProps extends PodRoleOptions {
  /** The cluster, which may be in another stack. It needs `serviceAccounts.iamRoles`. */
  readonly controlPlane: ControlPlane;
}

/** A Kubernetes service account whose pods have an IAM role of their own. Grant to it from any stack. */
export class ServiceAccount extends Construct implements iam.IGrantable {
  /** For a pod's `serviceAccountName`. */
  readonly name: string;
  readonly namespace: string;
  readonly role: iam.IRole;
  readonly grantPrincipal: iam.IPrincipal;

  constructor(scope: Construct, id: string, { controlPlane, ...options }: ServiceAccountProps) {
    super(scope, id);
    const { blueprint, addons } = hostOf(controlPlane);
    if (!blueprint.spec.iamRoles) {
      const wayOut = `Give ${controlPlane.node.path} serviceAccounts: { iamRoles: true }`;
      throw new ConfigurationError(`${this.node.path}: The cluster has no IAM roles for pods. ${wayOut}.`);
    }
    const tokens = blueprint.tokens.copy();
    const {
      addons: [addon],
      aws,
    } = blueprint.planPart(this, SERVICE_ACCOUNT, options, tokens);
    const { role } = addon ? addons.install(this, { addon, tokens, role: aws.podRoles.at(-1) }) : {};
    if (!role) throw new ConfigurationError(`${this.node.path}: namespace and name have to be Kubernetes names.`);
    addClusterTags(this, blueprint.spec);
    checkLimitsAtSynth(this, { acknowledged: blueprint.spec.acknowledge });
    this.name = options.name;
    this.namespace = options.namespace;
    this.role = role;
    this.grantPrincipal = new AnyStackPrincipal(this, role);
  }
}

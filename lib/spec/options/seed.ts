import type { RoleMapping, UserMapping } from './authentication';
import type { PodOptions } from './components';
import type { FileOptions } from './files';

/** What a `NodeSeed` puts on its nodes. */
export interface SeedOptions {
  /**
   * The files to install.
   * @default - none
   */
  readonly files?: FileOptions[];

  /**
   * The services that may not start before every file is in place.
   * @default ['kubelet.service']
   */
  readonly gatedUnits?: string[];

  /**
   * Files, sockets and folders that the image provides, so that the checks count on them.
   * @default - none
   */
  readonly providedPaths?: string[];

  /**
   * Codes of findings that you have looked at and accept.
   * @default - none
   */
  readonly acknowledge?: string[];
}

/** aws-iam-authenticator, for a cluster that something else has set up. */
export interface IamAuthenticatorOptions extends PodOptions {
  /** The ID that tokens are made for, as in `aws eks get-token --cluster-name`. */
  readonly clusterId: string;

  /**
   * IAM roles, and who they are in Kubernetes.
   * @default - none
   */
  readonly mapRoles?: RoleMapping[];

  /**
   * IAM users, and who they are in Kubernetes.
   * @default - none
   */
  readonly mapUsers?: UserMapping[];

  /**
   * An aws-auth ConfigMap as exported from a cluster. Its mappings join those above.
   * @default - none
   */
  readonly awsAuthFile?: string;
}

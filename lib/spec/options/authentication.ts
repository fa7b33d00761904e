// eslint-disable-next-line no-restricted-imports -- only a type, so nothing of the CDK is loaded
import type { IRole } from 'aws-cdk-lib/aws-iam';

/** Who can log in, and how. */
export interface AuthenticationOptions {
  /**
   * ARNs of the IAM principals that may assume the admin role.
   * @default - whoever in the account is allowed `sts:AssumeRole` on it
   */
  readonly adminPrincipals?: string[];

  /**
   * IAM roles, and who they are in Kubernetes.
   * @default - only the admin role
   */
  readonly mapRoles?: RoleMapping[];

  /**
   * IAM users, and who they are in Kubernetes.
   * @default - none
   */
  readonly mapUsers?: UserMapping[];

  /**
   * An aws-auth ConfigMap as exported from another cluster. Its mappings join those above.
   * @default - none
   */
  readonly awsAuthFile?: string;

  /**
   * An OpenID Connect provider.
   * @default - none
   */
  readonly oidc?: OidcOptions;

  /**
   * An AuthenticationConfiguration of your own, in place of `oidc`.
   * @default - none
   */
  readonly configFile?: string;

  /**
   * Another token webhook, in place of the IAM authenticator.
   * @default - the IAM authenticator
   */
  readonly webhook?: WebhookOptions;

  /**
   * Users whose bearer tokens are generated at deploy.
   * @default - none
   */
  readonly staticTokens?: StaticTokenOptions[];

  /**
   * How a worker's kubelet proves who it is.
   * @default - `iam`, or `token` with a webhook
   */
  readonly workerJoin?: WorkerJoin;

  /**
   * While `workerJoin` changes: how the running workers join. The masters admit that way too.
   * @default - they admit only `workerJoin`
   */
  readonly previousWorkerJoin?: WorkerJoin;
}

export enum WorkerJoin {
  /** With its instance role, through the IAM authenticator. */
  IAM = 'iam',
  /** With a generated token that is seeded at both ends. */
  TOKEN = 'token',
}

export interface MappedIdentity {
  /** The Kubernetes user name. For a role it may hold `{{SessionName}}`. */
  readonly username: string;

  /**
   * The Kubernetes groups.
   * @default - none
   */
  readonly groups?: string[];
}

/** Anything with a role's ARN, such as an `iam.IRole`. */
export interface RoleReference {
  readonly roleArn: string;
}

export interface RoleMapping extends MappedIdentity {
  /**
   * The role's ARN. A path in it is dropped, because sessions do not carry one.
   * @default - the ARN of `role`
   */
  readonly roleArn?: string;

  /**
   * The role as a CDK object, in place of `roleArn`.
   * @default - the role named by `roleArn`
   */
  // TypeScript would take an IRole as a RoleReference. Python and the other jsii languages go by the type's name.
  readonly role?: IRole | RoleReference;
}

export interface UserMapping extends MappedIdentity {
  /** The user's ARN. */
  readonly userArn: string;
}

export interface OidcOptions {
  /** The provider's HTTPS URL, as it stands in the tokens' `iss` claim. */
  readonly issuerUrl: string;

  /** The audience that tokens must be issued for. */
  readonly clientId: string;

  /**
   * The claim that holds the user name.
   * @default sub
   */
  readonly usernameClaim?: string;

  /**
   * Goes before every user name; `-` for nothing.
   * @default - nothing for the `email` claim, else the issuer and `#`
   */
  readonly usernamePrefix?: string;

  /**
   * The claim that holds the groups.
   * @default - no groups
   */
  readonly groupsClaim?: string;

  /**
   * Goes before every group.
   * @default - nothing
   */
  readonly groupsPrefix?: string;

  /**
   * Claims that a token must have, with their values.
   * @default - none
   */
  readonly requiredClaims?: { [claim: string]: string };

  /**
   * A PEM file of the only roots to trust for this provider.
   * @default - the system's roots and `trustedCaFiles`
   */
  readonly caFile?: string;
}

export interface WebhookOptions {
  /** Where the API server sends its requests. */
  readonly url: string;

  /**
   * A PEM file of the only roots to trust for this webhook.
   * @default - the system's roots and `trustedCaFiles`
   */
  readonly caFile?: string;
}

export interface StaticTokenOptions {
  /** The Kubernetes user name. */
  readonly user: string;

  /**
   * The Kubernetes groups.
   * @default - none
   */
  readonly groups?: string[];
}

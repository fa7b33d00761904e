import { randomBytes } from 'node:crypto';
import { ACCOUNT } from '../site';
import { type Access, isAllowed, type PolicyDocument, type Statement } from './policies';
import { AwsError, type Caller } from './protocol';
import { checkManagedPolicy, Role, sizeOf } from './roles';

const BUCKET_POLICY_CHARACTERS = 20_480;

export interface Credentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken: string;
}

/** Roles, their sessions, and the policies that bind them. */
export class Iam {
  /** Every access that was refused, so that a test can see whether a policy is too narrow. */
  readonly refused: Access[] = [];
  private readonly sessions = new Map<string, { caller: Caller; credentials: Credentials }>();
  private readonly policies = new Map<string, { holders: readonly string[]; statements: readonly Statement[] }>();
  /** Both by ARN. */
  private readonly roles = new Map<string, Role>();
  private readonly managed = new Map<string, PolicyDocument>();

  /** A policy of any size. `holders` are the ARNs of the roles, or of the bucket, that it is attached to. */
  setPolicy(name: string, holders: readonly string[], statements: readonly Statement[]): void {
    this.policies.set(name, { holders, statements });
  }

  deletePolicy(name: string): void {
    this.policies.delete(name);
  }

  putBucketPolicy(bucket: string, document: PolicyDocument): void {
    if (sizeOf(document) > BUCKET_POLICY_CHARACTERS)
      throw new AwsError(
        'MalformedPolicy',
        'Normalized policy document exceeds the maximum allowed size of 20480 bytes',
      );
    this.setPolicy(bucket, [`arn:aws:s3:::${bucket}`], document.Statement);
  }

  bucketPolicy(bucket: string): PolicyDocument | undefined {
    const policy = this.policies.get(bucket);
    return policy && { Statement: policy.statements };
  }

  /** A role that no stack has made is taken to exist outside them. */
  role(name: string): Role {
    const role = this.roles.get(arnOf(name)) ?? new Role(name);
    this.roles.set(arnOf(name), role);
    return role;
  }

  trustOf(roleArn: string): PolicyDocument | undefined {
    return this.roles.get(roleArn)?.trust;
  }

  /** Its sessions end with it. */
  deleteRole(name: string): void {
    this.roles.delete(arnOf(name));
    for (const [key, { caller }] of this.sessions) if (caller.roleArn === arnOf(name)) this.sessions.delete(key);
  }

  putManagedPolicy(arn: string, document: PolicyDocument): void {
    checkManagedPolicy(document);
    this.managed.set(arn, document);
  }

  deleteManagedPolicy(arn: string): void {
    this.managed.delete(arn);
    for (const { attached } of this.roles.values()) attached.delete(arn);
  }

  assumeRole(roleArn: string, sessionName: string): Credentials {
    const credentials = {
      accessKeyId: `ASIA${randomBytes(8).toString('hex').toUpperCase()}`,
      secretAccessKey: randomBytes(30).toString('base64'),
      sessionToken: randomBytes(120).toString('base64'),
    };
    this.sessions.set(credentials.accessKeyId, { caller: { roleArn, sessionName }, credentials });
    return credentials;
  }

  session(accessKeyId: string) {
    return this.sessions.get(accessKeyId);
  }

  allows({ roleArn }: Caller, action: string, resource: string, context?: Access['context']): boolean {
    const owners = [roleArn, resource.replace(/^(arn:aws:s3:::[^/]+).*/, '$1')];
    const attached = [...this.policies.values()].filter(({ holders }) =>
      owners.some((owner) => holders.includes(owner)),
    );
    const tags = (this.roles.get(roleArn)?.tags ?? []).map(
      ({ Key, Value }) => [`aws:PrincipalTag/${Key}`, Value] as const,
    );
    return isAllowed([...attached.flatMap(({ statements }) => statements), ...this.statementsOf(roleArn)], {
      principal: roleArn,
      action,
      resource,
      context: { ...Object.fromEntries(tags), ...context },
    });
  }

  require(caller: Caller, action: string, resource: string, context?: Access['context']): void {
    if (this.allows(caller, action, resource, context)) return;
    this.refused.push({ principal: caller.roleArn, action, resource });
    throw new AwsError('AccessDenied', `${caller.roleArn} is not authorized to perform ${action} on ${resource}`, 403);
  }

  /** A managed policy that no stack has made, such as one of AWS's, allows nothing. */
  private statementsOf(roleArn: string): Statement[] {
    const role = this.roles.get(roleArn);
    if (!role) return [];
    const managed = [...role.attached].flatMap((arn) => this.managed.get(arn) ?? []);
    return [...role.inline.values(), ...managed].flatMap(({ Statement }) => Statement);
  }
}

export function arnOf(roleName: string): string {
  return `arn:aws:iam::${ACCOUNT}:role/${roleName}`;
}

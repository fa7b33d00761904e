import { randomBytes } from 'node:crypto';
import { type Access, isAllowed, type Statement } from './policies';
import { AwsError, type Caller } from './protocol';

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

  /** `holders` are the ARNs of the roles, or of the bucket, that the policy is attached to. */
  setPolicy(name: string, holders: readonly string[], statements: readonly Statement[]): void {
    this.policies.set(name, { holders, statements });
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
    return isAllowed(
      attached.flatMap(({ statements }) => statements),
      { principal: roleArn, action, resource, context },
    );
  }

  require(caller: Caller, action: string, resource: string, context?: Access['context']): void {
    if (this.allows(caller, action, resource, context)) return;
    this.refused.push({ principal: caller.roleArn, action, resource });
    throw new AwsError('AccessDenied', `${caller.roleArn} is not authorized to perform ${action} on ${resource}`, 403);
  }
}

import { ACCOUNT } from '../site';
import type { Iam } from './iam';
import type { Operations } from './protocol';
import type { WebIdentity } from './web-identity';

export function sts(iam: Iam, webIdentity: WebIdentity): Operations {
  return {
    GetCallerIdentity: ({ caller: { roleArn, sessionName } }) => ({
      Account: ACCOUNT,
      // A session's ARN has the role's name, and not its path.
      Arn: `arn:aws:sts::${ACCOUNT}:assumed-role/${roleArn.replace(/.*\//, '')}/${sessionName}`,
      UserId: `AROAREHEARSAL:${sessionName}`,
    }),

    async AssumeRoleWithWebIdentity({ parameters: { WebIdentityToken = '', RoleArn = '', RoleSessionName = '' } }) {
      const { sub } = await webIdentity.expectTrusted(WebIdentityToken, RoleArn);
      const { accessKeyId, secretAccessKey, sessionToken } = iam.assumeRole(RoleArn, RoleSessionName);
      const Credentials = {
        AccessKeyId: accessKeyId,
        SecretAccessKey: secretAccessKey,
        SessionToken: sessionToken,
        Expiration: new Date(Date.now() + 3_600_000).toISOString(),
      };
      return { Credentials, SubjectFromWebIdentityToken: sub };
    },
  };
}

import { ACCOUNT } from '../site';
import type { Operations } from './protocol';

export const sts: Operations = {
  GetCallerIdentity: ({ caller: { roleArn, sessionName } }) => ({
    Account: ACCOUNT,
    // A session's ARN has the role's name, and not its path.
    Arn: `arn:aws:sts::${ACCOUNT}:assumed-role/${roleArn.replace(/.*\//, '')}/${sessionName}`,
    UserId: `AROAREHEARSAL:${sessionName}`,
  }),
};

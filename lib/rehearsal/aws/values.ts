/** Parameter Store and Secrets Manager. */
import { ACCOUNT, REGION } from '../site';
import type { Iam } from './iam';
import { AwsError, type Operations } from './protocol';

export function ssm(iam: Iam, values: ReadonlyMap<string, string>): Operations {
  return {
    GetParameter({ caller, parameters: { Name = '' } }) {
      const account = Name.startsWith('/aws/') ? '' : ACCOUNT;
      iam.require(caller, 'ssm:GetParameter', `arn:aws:ssm:${REGION}:${account}:parameter${Name}`);
      if (!values.has(Name)) throw new AwsError('ParameterNotFound', Name);
      return { Parameter: { Name, Value: values.get(Name) } };
    },
  };
}

export function secretsManager(iam: Iam, values: ReadonlyMap<string, string | Buffer>): Operations {
  return {
    GetSecretValue({ caller, parameters: { SecretId = '' } }) {
      iam.require(caller, 'secretsmanager:GetSecretValue', SecretId);
      const value = values.get(SecretId);
      if (value === undefined)
        throw new AwsError('ResourceNotFoundException', "Secrets Manager can't find the specified secret.");
      return typeof value === 'string' ? { SecretString: value } : { SecretBinary: value.toString('base64') };
    },
  };
}

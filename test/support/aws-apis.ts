import { text } from 'node:stream/consumers';
import { AwsError, toXml } from '../../lib/rehearsal/aws/protocol';

const JSON_SERVICES = ['ecr', 'kms', 'secretsmanager', 'servicequotas', 'ssm'];

/** The environment of a process that knows no AWS but the one at this host. */
export function awsAt(host) {
  return {
    AWS_ENDPOINT_URL: `http://${host}`,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    AWS_REGION: 'eu-west-1',
    AWS_ACCESS_KEY_ID: 'default-key',
    AWS_SECRET_ACCESS_KEY: 'secret',
  };
}

/** What a request was signed with, and for. */
export function scopeOf({ headers }) {
  const [, key, region, service] = /Credential=([^/]+)\/\d+\/([^/]+)\/([^/]+)\//.exec(headers.authorization) ?? [];
  return { key, region, service };
}

/** A denial, as each protocol spells it. */
export function denial(action) {
  const [service] = action.split(':');
  const message = `You are not authorized to perform: ${action}`;
  if (JSON_SERVICES.includes(service)) return new AwsError('AccessDeniedException', message, 400);
  return new AwsError(service === 'ec2' ? 'UnauthorizedOperation' : 'AccessDenied', message, 403);
}

/** A listener for AWS's query, EC2 and JSON protocols. `answer` gets `service:Action`, its parameters and its scope. */
export function awsApis(answer) {
  return async (request, response) => {
    const scope = scopeOf(request);
    const [isJson, isEc2] = [JSON_SERVICES.includes(scope.service), scope.service === 'ec2'];
    const body = await text(request);
    const parameters = isJson ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body));
    const action = isJson ? request.headers['x-amz-target'].replace(/.*\./, '') : parameters.Action;
    response.setHeader('content-type', isJson ? 'application/x-amz-json-1.1' : 'text/xml');
    try {
      const result = answer(`${scope.service}:${action}`, parameters, scope);
      const wrapped = { [`${action}Response`]: isEc2 ? result : { [`${action}Result`]: result } };
      response.end(isJson ? JSON.stringify(result) : toXml(wrapped));
    } catch (thrown) {
      const { code, message, status = 500 } = thrown;
      const error = { Error: { Code: code, Message: message } };
      const xml = isEc2 ? { Response: { Errors: error } } : { ErrorResponse: error };
      response.writeHead(status).end(isJson ? JSON.stringify({ __type: code, message }) : toXml(xml));
    }
  };
}

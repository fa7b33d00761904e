import { buffer } from 'node:stream/consumers';
import type { Iam } from './iam';
import { AwsError, type Call, type Exchange, type Operations, toXml } from './protocol';
import { authenticate } from './signature';

const UNSIGNED = ['AssumeRoleWithWebIdentity'];
const NOBODY = { roleArn: '', sessionName: '' };

/** Serves one request to a service that speaks AWS's query or JSON protocol. */
export async function serveApi(exchange: Exchange, service: string, operations: Operations, iam: Iam): Promise<void> {
  const { request, response, url } = exchange;
  const body = await buffer(request);
  const target = request.headers['x-amz-target']?.toString();
  const parameters = target
    ? (JSON.parse(body.toString()) as Call['parameters'])
    : Object.fromEntries([...url.searchParams, ...new URLSearchParams(body.toString())]);
  const action = target?.replace(/.*\./, '') ?? parameters.Action ?? '';
  const caller = UNSIGNED.includes(action) ? NOBODY : await authenticate(exchange, service, iam, body);
  const operation = operations[action];
  if (!operation) throw new AwsError('InvalidAction', `The rehearsal does not mock ${service}:${action}`);

  const result = await operation({ caller, parameters });
  const wrapped = { [`${action}Response`]: service === 'ec2' ? result : { [`${action}Result`]: result } };
  if (target) response.end(JSON.stringify(result));
  else response.end(request.headers.accept === 'application/json' ? JSON.stringify(wrapped) : toXml(wrapped));
}

export function sendError({ request, response }: Exchange, service: string, { code, message, status }: AwsError): void {
  const error = { Error: { Code: code, Message: message } };
  const xml = service === 's3' ? error : service === 'ec2' ? { Response: { Errors: error } } : { ErrorResponse: error };
  request.resume();
  const isJson = service === 'lambda' || request.headers['x-amz-target'];
  response.writeHead(status).end(isJson ? JSON.stringify({ __type: code, message }) : toXml(xml));
}

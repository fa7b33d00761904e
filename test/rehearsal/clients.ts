import { Readable } from 'node:stream';
import { sendError, serveApi } from '../../lib/rehearsal/aws/api';
import { ACCOUNT, REGION } from '../../lib/rehearsal/site';

export const allow = (Action, Resource = '*', Condition = {}) => ({ Effect: 'Allow', Action, Resource, Condition });

let roles = 0;

/** Settings for a real SDK client with these rights. Its requests go to a mock in this process, through no socket. */
export function clientSettings(iam, service, operations, statements = [allow('*')]) {
  const roleArn = `arn:aws:iam::${ACCOUNT}:role/Caller${roles++}`;
  iam.setPolicy(roleArn, [roleArn], statements);

  async function handle({ method, hostname, path, headers, body }) {
    const answer = { statusCode: 200, headers: {} };
    const response = {
      writeHead: (statusCode) => Object.assign(answer, { statusCode }) && response,
      end: (text) => (answer.body = Buffer.from(text)),
    };
    const request = Object.assign(
      Readable.from([Buffer.from(typeof body === 'string' ? body : new Uint8Array(body))]),
      { method, headers },
    );
    const exchange = { request, response, url: new URL(path, `https://${hostname}`) };
    await serveApi(exchange, service, operations, iam).catch((error) => sendError(exchange, service, error));
    return { response: answer };
  }
  const credentials = iam.assumeRole(roleArn, 'test');
  return { region: REGION, credentials, maxAttempts: 1, defaultsMode: 'standard', requestHandler: { handle } };
}

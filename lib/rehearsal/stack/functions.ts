import { randomUUID } from 'node:crypto';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buffer, json } from 'node:stream/consumers';
import { describe } from '../../aws/errors';
import { packagePath } from '../../spec/assets';
import type { Iam } from '../aws/iam';
import { AwsError, type Exchange } from '../aws/protocol';
import { authenticate } from '../aws/signature';
import { ACCOUNT, REGION, RESPONSES_HOST } from '../site';
import { runHandler } from './runtime';

export interface LambdaFunction {
  /** The folder of its code, and `file.export`. */
  readonly code: string;
  readonly handler: string;
  readonly roleArn: string;
  readonly timeoutSeconds: number;
  readonly environment?: Record<string, string>;
}

export interface CustomResourceResponse {
  readonly Status: string;
  readonly Reason?: string;
  readonly PhysicalResourceId: string;
  readonly Data?: Record<string, string>;
}

/** Lambda: each call is a process of its own, with nothing but its role's credentials. */
export class Functions {
  readonly deployed = new Map<string, LambdaFunction>();
  /** The folder of each directory asset, by its key in the asset bucket. */
  readonly code = new Map<string, string>();
  /** All that the functions have printed and answered. */
  output = '';
  /** The file of code that each call ran. */
  readonly ran: string[] = [];
  private readonly schedules = new Map<string, { arn: string; event: object; timer: NodeJS.Timeout }>();
  private readonly responses = new Map<string, CustomResourceResponse>();
  private readonly runtimeModules: string;

  constructor(
    private readonly iam: Iam,
    private readonly folder: string,
    private readonly node = process.execPath,
  ) {
    // Lambda's runtime brings the AWS SDK, and nothing else. The CDK's own handlers count on it.
    this.runtimeModules = join(folder, 'runtime');
    mkdirSync(this.runtimeModules);
    symlinkSync(packagePath('node_modules', '@aws-sdk'), join(this.runtimeModules, '@aws-sdk'));
  }

  /**
   * Sends a custom resource's request, and gives back the response that the function uploaded. Where there is none,
   * CloudFormation would fail only once `patienceSeconds` have passed.
   */
  async invoke(arn: string, request: object, patienceSeconds = Infinity): Promise<CustomResourceResponse> {
    const RequestId = randomUUID();
    const event = { ...request, RequestId, ResponseURL: `https://${RESPONSES_HOST}/${RequestId}` };
    const ending = await this.call(arn, event, patienceSeconds).then(() => this.output.slice(-1000), describe);
    const response = this.responses.get(RequestId);
    if (!response) throw new Error(`The function did not respond: ${ending}`);
    this.output += JSON.stringify(response);
    return response;
  }

  schedule(rule: string, arn: string, event: object, minutes: number): void {
    this.unschedule(rule);
    const tick = () => void this.call(arn, event).catch((error: unknown) => (this.output += String(error)));
    this.schedules.set(rule, { arn, event, timer: setInterval(tick, minutes * 60_000) });
  }

  unschedule(rule: string): void {
    clearInterval(this.schedules.get(rule)?.timer);
    this.schedules.delete(rule);
  }

  /** Runs what is scheduled, without waiting for its time. */
  async runSchedules(): Promise<void> {
    for (const { arn, event } of this.schedules.values()) await this.call(arn, event);
  }

  stop(): void {
    for (const rule of this.schedules.keys()) this.unschedule(rule);
  }

  /** Lambda's Invoke. */
  async serve(exchange: Exchange): Promise<void> {
    const body = await buffer(exchange.request);
    const caller = await authenticate(exchange, 'lambda', this.iam, body);
    const arn = `arn:aws:lambda:${REGION}:${ACCOUNT}:function:${exchange.url.pathname.split('/')[3]}`;
    this.iam.require(caller, 'lambda:InvokeFunction', arn);
    exchange.response.end(await this.call(arn, JSON.parse(body.toString()) as object));
  }

  private async call(arn: string, event: object, patienceSeconds = Infinity): Promise<string> {
    const lambda = this.deployed.get(arn);
    if (!lambda) throw new Error(`There is no function ${arn}`);
    const { accessKeyId, secretAccessKey, sessionToken } = this.iam.assumeRole(lambda.roleArn, 'lambda');
    const env = {
      ...lambda.environment,
      AWS_REGION: REGION,
      AWS_ACCESS_KEY_ID: accessKeyId,
      AWS_SECRET_ACCESS_KEY: secretAccessKey,
      AWS_SESSION_TOKEN: sessionToken,
      AWS_EC2_METADATA_DISABLED: 'true',
      NODE_EXTRA_CA_CERTS: join(this.folder, 'ca.crt'),
      HOME: this.folder,
      TMPDIR: this.folder,
      NODE_PATH: this.runtimeModules,
    };

    const [file = '', name = ''] = lambda.handler.split('.');
    this.ran.push(join(lambda.code, `${file}.js`));
    const seconds = Math.min(lambda.timeoutSeconds, patienceSeconds);
    const handler = { file: join(lambda.code, file), name, timeoutSeconds: lambda.timeoutSeconds };
    return runHandler(handler, event, { node: this.node, env, seconds, print: (text) => (this.output += text) });
  }

  async takeResponse({ request, response, url }: Exchange): Promise<void> {
    // A presigned S3 URL is signed with an empty content type, and needs the length up front.
    const length = Number(request.headers['content-length']);
    if (request.headers['content-type'] || !(length <= 4096))
      throw new AwsError('SignatureDoesNotMatch', 'Bad response', 403);
    this.responses.set(url.pathname.slice(1), (await json(request)) as CustomResourceResponse);
    response.end();
  }
}

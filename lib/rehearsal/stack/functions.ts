import { randomUUID } from 'node:crypto';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buffer, json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../../spec/assets';
import type { Iam } from '../aws/iam';
import { AwsError, type Exchange } from '../aws/protocol';
import { authenticate } from '../aws/signature';
import type { Harshness } from '../harshness';
import { ACCOUNT, REGION, RESPONSES_HOST } from '../site';
import { AsyncCall } from './async-call';
import { runHandler } from './runtime';

const DEFAULT_SERVICE_TIMEOUT_SECONDS = 3600;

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
  /** What takes the response to each request that CloudFormation is waiting on. */
  private readonly waiting = new Map<string, (response: CustomResourceResponse) => void>();
  private readonly running = new Set<{ handler: string; killer: AbortController }>();
  private readonly stopped = new AbortController();
  private readonly runtimeModules: string;

  constructor(
    private readonly iam: Iam,
    private readonly folder: string,
    private readonly harshness: Harshness,
    private readonly node = process.execPath,
  ) {
    // Lambda's runtime brings the AWS SDK, and nothing else. The CDK's own handlers count on it.
    this.runtimeModules = join(folder, 'runtime');
    mkdirSync(this.runtimeModules);
    symlinkSync(packagePath('node_modules', '@aws-sdk'), join(this.runtimeModules, '@aws-sdk'));
  }

  /**
   * Sends a custom resource's request, and gives back the response that is uploaded for it. The wait outlasts the call,
   * because a retry or a scheduled call may be the one that responds.
   */
  async invoke(
    arn: string,
    request: object,
    seconds = DEFAULT_SERVICE_TIMEOUT_SECONDS,
  ): Promise<CustomResourceResponse> {
    if (!this.deployed.has(arn)) throw new Error(`There is no function ${arn}`);
    const RequestId = randomUUID();
    const event = { ...request, RequestId, ResponseURL: `https://${RESPONSES_HOST}/${RequestId}` };
    const responded = new Promise<CustomResourceResponse>((resolve) => this.waiting.set(RequestId, resolve));
    const attempt = () => this.call(arn, event).then(() => `It returned: ${this.output.slice(-1000)}`);
    const call = new AsyncCall(attempt, this.harshness, this.stopped.signal);

    const done = new AbortController();
    const signal = AbortSignal.any([done.signal, this.stopped.signal]);
    const over = sleep(seconds * 1000, undefined, { signal }).catch(() => undefined);
    const response = await Promise.race([responded, over]);
    await Promise.race([call.ended, over]);
    done.abort();
    this.waiting.delete(RequestId);

    if (this.stopped.signal.aborted) throw new Error('The rehearsal has stopped');
    if (!response) throw new Error(`The function did not respond: ${call.outcome}`);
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

  /** Runs what is scheduled, without waiting for its time: all of it, or only for the function with this handler. */
  async runSchedules(handler?: string): Promise<void> {
    const due = [...this.schedules.values()].filter(
      ({ arn }) => !handler || this.deployed.get(arn)?.handler === handler,
    );
    if (handler && due.length === 0) throw new Error(`No function with the handler ${handler} has a schedule`);
    for (const { arn, event } of due) await this.call(arn, event);
  }

  /** Kills the running calls of the function with this handler, such as `index.handler`, and says how many there were. */
  kill(handler: string): number {
    const calls = [...this.running].filter((call) => call.handler === handler && !call.killer.signal.aborted);
    for (const { killer } of calls) killer.abort();
    return calls.length;
  }

  /** Ends the schedules, the running calls, their retries and every wait for a response. */
  stop(): void {
    this.stopped.abort();
    for (const rule of this.schedules.keys()) this.unschedule(rule);
    for (const { killer } of this.running) killer.abort();
  }

  /** Lambda's Invoke. */
  async serve(exchange: Exchange): Promise<void> {
    const body = await buffer(exchange.request);
    const caller = await authenticate(exchange, 'lambda', this.iam, body);
    const arn = `arn:aws:lambda:${REGION}:${ACCOUNT}:function:${exchange.url.pathname.split('/')[3]}`;
    this.iam.require(caller, 'lambda:InvokeFunction', arn);
    exchange.response.end(await this.call(arn, JSON.parse(body.toString()) as object));
  }

  private async call(arn: string, event: object): Promise<string> {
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
    const handler = { file: join(lambda.code, file), name, timeoutSeconds: lambda.timeoutSeconds };
    const call = { handler: lambda.handler, killer: new AbortController() };
    const print = (text: string) => (this.output += text);
    this.running.add(call);
    try {
      return await runHandler(handler, event, { node: this.node, env, signal: call.killer.signal, print });
    } finally {
      this.running.delete(call);
    }
  }

  async takeResponse({ request, response, url }: Exchange): Promise<void> {
    // A presigned S3 URL is signed with an empty content type, and needs the length up front.
    const length = Number(request.headers['content-length']);
    if (request.headers['content-type'] || !(length <= 4096))
      throw new AwsError('SignatureDoesNotMatch', 'Bad response', 403);
    const body = (await json(request)) as CustomResourceResponse;
    // S3 takes a response that comes late or twice, and CloudFormation never reads it.
    this.waiting.get(url.pathname.slice(1))?.(body);
    response.end();
  }
}

import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { buffer, json } from 'node:stream/consumers';
import type { Iam } from '../aws/iam';
import { AwsError, type Exchange } from '../aws/protocol';
import { authenticate } from '../aws/signature';
import { run } from '../processes';
import { ACCOUNT, REGION, RESPONSES_HOST } from '../site';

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

/** What Lambda's runtime does, in the few lines that it takes. The result follows the log, after a zero byte. */
const RUNTIME = `
  const [file, name, seconds] = process.argv.slice(1);
  const deadline = Date.now() + seconds * 1000;
  require('node:stream/consumers').json(process.stdin)
    .then((event) => require(file)[name](event, { getRemainingTimeInMillis: () => deadline - Date.now() }))
    .then((result = null) => process.stdout.write('\\0' + JSON.stringify(result), () => process.exit()));`;

/** Lambda: each call is a process of its own, with nothing but its role's credentials. */
export class Functions {
  readonly deployed = new Map<string, LambdaFunction>();
  /** The folder of each directory asset, by its key in the asset bucket. */
  readonly code = new Map<string, string>();
  /** All that the functions have printed and answered. */
  output = '';
  /** The file of code that each call ran. */
  readonly ran: string[] = [];
  private readonly schedules = new Map<string, { event: object; timer: NodeJS.Timeout }>();
  private readonly responses = new Map<string, CustomResourceResponse>();

  constructor(
    private readonly iam: Iam,
    private readonly folder: string,
  ) {}

  /** Sends a custom resource's request, and gives back the response that the function uploaded. */
  async invoke(arn: string, request: object): Promise<CustomResourceResponse> {
    const RequestId = randomUUID();
    await this.call(arn, { ...request, RequestId, ResponseURL: `https://${RESPONSES_HOST}/${RequestId}` });
    const response = this.responses.get(RequestId);
    if (!response) throw new Error(`The function did not respond: ${this.output.slice(-1000)}`);
    this.output += JSON.stringify(response);
    return response;
  }

  schedule(arn: string, event: object, minutes: number): void {
    this.unschedule(arn);
    const tick = () => void this.call(arn, event).catch((error: unknown) => (this.output += String(error)));
    this.schedules.set(arn, { event, timer: setInterval(tick, minutes * 60_000) });
  }

  unschedule(arn: string): void {
    clearInterval(this.schedules.get(arn)?.timer);
    this.schedules.delete(arn);
  }

  /** Runs what is scheduled, without waiting for its time. */
  async runSchedules(): Promise<void> {
    for (const [arn, { event }] of this.schedules) await this.call(arn, event);
  }

  stop(): void {
    for (const arn of this.schedules.keys()) this.unschedule(arn);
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
    };

    const [file = '', name = ''] = lambda.handler.split('.');
    this.ran.push(join(lambda.code, `${file}.js`));
    const command = [process.execPath, '-e', RUNTIME, join(lambda.code, file), name, String(lambda.timeoutSeconds)];
    const [printed = '', result = ''] = (await run(command, { env, input: JSON.stringify(event) })).split('\0');
    this.output += printed;
    return result;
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

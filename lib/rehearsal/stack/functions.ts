import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { Iam } from '../aws/iam';
import { AwsError, type Exchange } from '../aws/protocol';
import { run } from '../processes';
import { REGION, RESPONSES_HOST } from '../site';

export interface LambdaFunction {
  /** The folder of its code, and `file.export`. */
  readonly code: string;
  readonly handler: string;
  readonly roleArn: string;
  readonly timeoutSeconds: number;
}

export interface CustomResourceResponse {
  readonly Status: string;
  readonly Reason?: string;
  readonly PhysicalResourceId: string;
  readonly Data?: Record<string, string>;
}

/** What Lambda's runtime does, in the few lines that it takes. */
const RUNTIME = `
  const [file, name, seconds] = process.argv.slice(1);
  const deadline = Date.now() + seconds * 1000;
  require('node:stream/consumers').json(process.stdin)
    .then((event) => require(file)[name](event, { getRemainingTimeInMillis: () => deadline - Date.now() }))
    .then(() => process.exit());`;

/** Lambda: each call is a process of its own, with nothing but its role's credentials. */
export class Functions {
  readonly deployed = new Map<string, LambdaFunction>();
  /** The folder of each directory asset, by its key in the asset bucket. */
  readonly code = new Map<string, string>();
  /** All that the functions have printed and answered. */
  output = '';
  private readonly schedules = new Map<string, NodeJS.Timeout>();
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
    clearInterval(this.schedules.get(arn));
    const tick = () => void this.call(arn, event).catch((error: unknown) => (this.output += String(error)));
    this.schedules.set(arn, setInterval(tick, minutes * 60_000));
  }

  stop(): void {
    for (const timer of this.schedules.values()) clearInterval(timer);
  }

  private async call(arn: string, event: object): Promise<void> {
    const lambda = this.deployed.get(arn);
    if (!lambda) throw new Error(`There is no function ${arn}`);
    const { accessKeyId, secretAccessKey, sessionToken } = this.iam.assumeRole(lambda.roleArn, 'lambda');
    const env = {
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
    const command = [process.execPath, '-e', RUNTIME, join(lambda.code, file), name, String(lambda.timeoutSeconds)];
    const printed = await run(command, { env, input: JSON.stringify(event) });
    this.output += printed;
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

import { CreateBucketCommand, S3Client } from '@aws-sdk/client-s3';
import type { ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, request as httpRequest } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { S3Store } from '../../aws/s3-store';
import type { Store } from '../../store/store';
import type { Network } from '../machine/network';
import { start, stop, until } from '../processes';
import { REGION, SERVICE_ADDRESS } from '../site';
import type { Iam } from './iam';
import { AwsError, type Caller, type Exchange } from './protocol';
import { authenticate, signerFor } from './signature';

const MINIO = { hostname: '127.0.0.1', port: 9000 };
const ACTIONS: Partial<Record<string, string>> = {
  GET: 's3:GetObject',
  HEAD: 's3:GetObject',
  PUT: 's3:PutObject',
  DELETE: 's3:DeleteObject',
};
const KEY_ACTIONS: Partial<Record<string, string>> = { GET: 'kms:Decrypt', PUT: 'kms:GenerateDataKey' };
const FORWARDED =
  /^(content-(length|encoding)|if-(none-)?match|x-amz-(checksum-.*|content-sha256|decoded-content-length|trailer|sdk-checksum-algorithm))$/;

/** A way for a read to go wrong: a status, no answer at all, a changed byte, or half of the body. */
export type Fault = number | 'silence' | 'corrupt' | 'cut-off';

/** S3: MinIO keeps the objects, behind a front that checks signatures and policies as AWS does. */
export class S3 {
  /** Decides, for each read, whether it fails. */
  fault?: (key: string) => Fault | undefined;
  /** Every read that a signed request has asked for. */
  readonly reads: { key: string; caller: Caller }[] = [];

  private readonly credentials = { accessKeyId: 'rehearsal', secretAccessKey: randomBytes(16).toString('hex') };
  private readonly endpoint = `http://${MINIO.hostname}:${MINIO.port}`;
  private readonly client = new S3Client({
    endpoint: this.endpoint,
    region: REGION,
    credentials: this.credentials,
    forcePathStyle: true,
  });
  private readonly keyOfBucket = new Map<string, string | undefined>();
  private minio?: ChildProcess;

  constructor(
    private readonly iam: Iam,
    private readonly network: Network,
  ) {}

  async start(minio: string, folder: string): Promise<void> {
    const env = {
      HOME: folder,
      MINIO_ROOT_USER: this.credentials.accessKeyId,
      MINIO_ROOT_PASSWORD: this.credentials.secretAccessKey,
      MINIO_UPDATE: 'off',
      MINIO_BROWSER: 'off',
    };
    const address = `${MINIO.hostname}:${MINIO.port}`;
    this.minio = start([minio, 'server', '--address', address, join(folder, 'objects')], join(folder, 'minio.log'), {
      env,
    });
    await until('MinIO', async () => (await fetch(`${this.endpoint}/minio/health/cluster`)).ok, 30);
  }

  async stop(): Promise<void> {
    this.client.destroy();
    if (this.minio) await stop(this.minio);
  }

  async createBucket(Bucket: string, keyArn?: string): Promise<void> {
    if (this.keyOfBucket.has(Bucket)) return;
    this.keyOfBucket.set(Bucket, keyArn);
    await this.client.send(new CreateBucketCommand({ Bucket }));
    this.network.addNames(SERVICE_ADDRESS, `${Bucket}.s3.${REGION}.amazonaws.com`);
  }

  /** A bucket as its owner sees it. */
  store(bucket: string): Store {
    return new S3Store(this.client, bucket);
  }

  stores(): Store[] {
    return [...this.keyOfBucket.keys()].map((bucket) => this.store(bucket));
  }

  async serve(exchange: Exchange): Promise<void> {
    const { request, response, url } = exchange;
    const { method = '' } = request;
    const [bucket, key] = [url.hostname.replace(/\.s3\..*/, ''), decodeURIComponent(url.pathname.slice(1))];
    if (!request.headers['x-amz-content-sha256']) throw new AwsError('InvalidRequest', 'Missing x-amz-content-sha256');
    const caller = await authenticate(exchange, 's3', this.iam);

    if (method === 'GET') this.reads.push({ key, caller });
    const fault = method === 'GET' ? this.fault?.(key) : undefined;
    if (fault === 'silence') return;
    if (typeof fault === 'number')
      throw new AwsError(fault === 403 ? 'AccessDenied' : 'InternalError', 'Injected', fault);

    const arn = `arn:aws:s3:::${bucket}`;
    const [keyArn, keyAction] = [this.keyOfBucket.get(bucket), KEY_ACTIONS[method]];
    const isListing = method === 'GET' && key === '';
    if (isListing) this.iam.require(caller, 's3:ListBucket', arn);
    else this.iam.require(caller, ACTIONS[method] ?? `s3:${method}`, `${arn}/${key}`);
    if (keyArn && keyAction && !isListing)
      this.iam.require(caller, keyAction, keyArn, { 'kms:ViaService': `s3.${REGION}.amazonaws.com` });

    const answer = await this.forward(request, `/${bucket}${url.pathname}`, isListing ? url.search : '');
    if (answer.statusCode === 404 && !this.iam.allows(caller, 's3:ListBucket', arn)) {
      answer.resume();
      throw new AwsError('AccessDenied', 'Access Denied', 403);
    }
    response.writeHead(answer.statusCode ?? 502, answer.headers);
    if (!fault) return pipeline(answer, response);

    const body = await buffer(answer);
    if (fault === 'corrupt') response.end(body.fill((body.at(-1) ?? 0) ^ 1, body.length - 1));
    else response.write(body.subarray(0, body.length >> 1), () => response.destroy());
  }

  private async forward(request: IncomingMessage, path: string, search: string): Promise<IncomingMessage> {
    const kept = Object.entries(request.headers).flatMap(([name, value]) =>
      FORWARDED.test(name) ? [[name, String(value)] as const] : [],
    );
    const headers = { ...Object.fromEntries(kept), host: `${MINIO.hostname}:${MINIO.port}` };
    const signed = await signerFor('s3', this.credentials).sign({
      ...MINIO,
      protocol: 'http:',
      method: request.method ?? '',
      path,
      query: Object.fromEntries(new URLSearchParams(search)),
      headers,
    });
    const upstream = httpRequest({
      ...MINIO,
      method: signed.method,
      path: path + search,
      headers: signed.headers,
      agent: false,
    });
    request.pipe(upstream);
    const [answer] = (await once(upstream, 'response')) as [IncomingMessage];
    // MinIO may refuse a write before it has read all of it.
    upstream.on('error', () => request.resume());
    return answer;
  }
}

import { S3 as S3Client } from '@aws-sdk/client-s3';
import type { ChildProcess } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, request as httpRequest } from 'node:http';
import { join } from 'node:path';
import { buffer, json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { S3Store } from '../../aws/s3-store';
import type { Store } from '../../store/store';
import type { Network } from '../machine/network';
import { start, stop, until } from '../processes';
import { REGION, SERVICE_ADDRESS } from '../site';
import type { Iam } from './iam';
import type { PolicyDocument } from './policies';
import { AwsError, type Caller, type Exchange, toXml } from './protocol';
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

export interface BucketSettings {
  readonly keyArn?: string;
  readonly versioning?: 'Enabled' | 'Suspended';
  readonly tags?: readonly { Key: string; Value: string }[];
}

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
  private readonly buckets = new Map<string, BucketSettings>();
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

  async createBucket(Bucket: string): Promise<void> {
    if (this.buckets.has(Bucket)) return;
    this.buckets.set(Bucket, {});
    await this.client.createBucket({ Bucket });
    this.network.addNames(SERVICE_ADDRESS, `${Bucket}.s3.${REGION}.amazonaws.com`);
  }

  async configure(Bucket: string, settings: BucketSettings): Promise<void> {
    this.buckets.set(Bucket, settings);
    const VersioningConfiguration = { Status: settings.versioning };
    if (settings.versioning) await this.client.putBucketVersioning({ Bucket, VersioningConfiguration });
  }

  /** Refuses a bucket that holds an object, a former version or a delete marker. */
  async deleteBucket(Bucket: string): Promise<void> {
    const left = await this.client.listObjectVersions({ Bucket, MaxKeys: 10 });
    const keys = [...(left.Versions ?? []), ...(left.DeleteMarkers ?? [])].map(({ Key }) => Key);
    if (keys.length > 0)
      throw new AwsError('BucketNotEmpty', `The bucket you tried to delete is not empty: ${keys.join(', ')}`, 409);
    await this.client.deleteBucket({ Bucket });
    this.buckets.delete(Bucket);
  }

  /** A bucket as its owner sees it. */
  store(bucket: string): Store {
    return new S3Store(this.client, bucket);
  }

  stores(): Store[] {
    return [...this.buckets.keys()].map((bucket) => this.store(bucket));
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

    if (!this.buckets.has(bucket)) throw new AwsError('NoSuchBucket', 'The specified bucket does not exist', 404);
    if (key === '') return this.serveBucket(exchange, caller, bucket);

    const arn = `arn:aws:s3:::${bucket}`;
    const [keyArn, keyAction] = [this.buckets.get(bucket)?.keyArn, KEY_ACTIONS[method]];
    if (url.searchParams.has('versionId')) throw notMocked('a request for one version');
    this.iam.require(caller, ACTIONS[method] ?? `s3:${method}`, `${arn}/${key}`);
    if (keyArn && keyAction)
      this.iam.require(caller, keyAction, keyArn, { 'kms:ViaService': `s3.${REGION}.amazonaws.com` });

    if (method === 'DELETE') await this.markIfMissing(bucket, key);
    const answer = await this.forward(request, `/${bucket}${url.pathname}`, '');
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

  /**
   * In a versioned bucket, S3 leaves a delete marker even for a key that never existed, and MinIO does not. To get one
   * takes a moment with an object, so it is made under a prefix that nothing reads.
   */
  private async markIfMissing(Bucket: string, key: string): Promise<void> {
    if (!this.buckets.get(Bucket)?.versioning || (await this.store(Bucket).has(key))) return;
    const marker = { Bucket, Key: `deleted/${key}` };
    const { VersionId } = await this.client.putObject({ ...marker, Body: key });
    await this.client.deleteObject(marker);
    await this.client.deleteObject({ ...marker, VersionId });
  }

  /** Listing, and what the CDK's handler for `autoDeleteObjects` does. */
  private async serveBucket({ request, response, url }: Exchange, caller: Caller, bucket: string): Promise<void> {
    const arn = `arn:aws:s3:::${bucket}`;
    const subresource = ['list-type', 'versions', 'delete', 'policy', 'tagging'].find((one) =>
      url.searchParams.has(one),
    );
    const require = (action: string, resource = arn) => this.iam.require(caller, `s3:${action}`, resource);
    const relay = async (body?: Buffer) => {
      const answer = await this.forward(request, `/${bucket}/`, url.search, body);
      await pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers));
    };

    switch (`${request.method} ${subresource ?? ''}`) {
      case 'GET list-type':
        require('ListBucket');
        return relay();
      case 'GET versions':
        require('ListBucketVersions');
        return relay();
      case 'POST delete': {
        const body = await buffer(request);
        for (const [object, key] of body.toString().matchAll(/<Object>.*?<Key>(.*?)<\/Key>.*?<\/Object>/g))
          require(object.includes('<VersionId>') ? 'DeleteObjectVersion' : 'DeleteObject', `${arn}/${key}`);
        return relay(body);
      }
      case 'GET tagging':
        require('GetBucketTagging');
        return void response.end(toXml({ Tagging: { TagSet: { Tag: this.buckets.get(bucket)?.tags } } }));
      case 'GET policy': {
        require('GetBucketPolicy');
        const policy = this.iam.bucketPolicy(bucket);
        if (!policy) throw new AwsError('NoSuchBucketPolicy', 'The bucket policy does not exist', 404);
        return void response.end(JSON.stringify(policy));
      }
      case 'PUT policy':
        require('PutBucketPolicy');
        this.iam.putBucketPolicy(bucket, (await json(request)) as PolicyDocument);
        return void response.writeHead(204).end();
      default:
        throw notMocked(`${request.method} /${url.search}`);
    }
  }

  /** `body` is the request's, if that has been read. */
  private async forward(
    request: IncomingMessage,
    path: string,
    search: string,
    body?: Buffer,
  ): Promise<IncomingMessage> {
    const kept = Object.entries(request.headers).flatMap(([name, value]) =>
      FORWARDED.test(name) ? [[name, String(value)] as const] : [],
    );
    // Unlike S3, MinIO takes no other checksum in its place.
    const md5 = body && { 'content-md5': createHash('md5').update(body).digest('base64') };
    const headers = { ...Object.fromEntries(kept), ...md5, host: `${MINIO.hostname}:${MINIO.port}` };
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
    if (body) upstream.end(body);
    else request.pipe(upstream);
    const [answer] = (await once(upstream, 'response')) as [IncomingMessage];
    // MinIO may refuse a write before it has read all of it.
    upstream.on('error', () => request.resume());
    return answer;
  }
}

function notMocked(what: string): AwsError {
  return new AwsError('NotImplemented', `The rehearsal's S3 does not mock ${what}`, 501);
}

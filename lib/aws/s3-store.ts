import {
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  paginateListObjectsV2,
  PutObjectCommand,
  type PutObjectCommandInput,
  type S3Client,
} from '@aws-sdk/client-s3';
import { stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { readLargeFile, writeLargeFile } from '../store/large-files';
import type { Store } from '../store/store';
import { isDenial } from './errors';
import { atOnce, type Patience, retry } from './retry';

const PAUSES_MS = [200, 1000, 3000];

export class S3Store implements Store {
  constructor(
    private readonly s3: S3Client,
    private readonly Bucket: string,
    private readonly patiently: Patience = atOnce,
  ) {}

  async get(key: string): Promise<Buffer | undefined> {
    return (await this.read(key))?.bytes;
  }

  async getStart(key: string, bytes: number): Promise<Buffer | undefined> {
    return (await this.read(key, bytes))?.bytes;
  }

  async has(Key: string): Promise<boolean> {
    try {
      await this.patiently(() => this.s3.send(new HeadObjectCommand({ Bucket: this.Bucket, Key })));
      return true;
    } catch (cause) {
      if ((cause as Error).name === 'NotFound') return false;
      // The SDK calls any other answer to HEAD unknown.
      const hint = isDenial(cause) ? ', because access is denied' : '';
      throw new Error(`Cannot tell whether the store has ${Key}${hint}`, { cause });
    }
  }

  async list(Prefix: string): Promise<string[]> {
    const pages = await this.pages(Prefix);
    return pages.flatMap(({ Contents = [] }) => Contents.flatMap(({ Key }) => Key ?? []));
  }

  async folders(prefix: string): Promise<string[]> {
    const pages = await this.pages(prefix, '/');
    return pages.flatMap(({ CommonPrefixes = [] }) => CommonPrefixes.flatMap(({ Prefix }) => Prefix ?? []));
  }

  async put(Key: string, Body: Buffer): Promise<void> {
    await this.write({ Key, Body });
  }

  create(Key: string, Body: Buffer): Promise<boolean> {
    return this.write({ Key, Body, IfNoneMatch: '*' });
  }

  async update(Key: string, change: (bytes: Buffer) => Promise<Buffer | undefined>): Promise<boolean> {
    const found = await this.read(Key);
    const Body = found && (await change(found.bytes));
    return Body !== undefined && this.write({ Key, Body, IfMatch: found?.tag });
  }

  async upload(Key: string, file: string, sha256: string): Promise<void> {
    const checks = {
      ContentLength: (await stat(file)).size,
      ChecksumSHA256: Buffer.from(sha256, 'hex').toString('base64'),
    };
    const put = () => {
      const Body = readLargeFile(file);
      // A request that is refused leaves its file open.
      const close = () => Body.destroy();
      return this.s3.send(new PutObjectCommand({ Bucket: this.Bucket, Key, Body, ...checks })).finally(close);
    };
    // The SDK cannot send a stream twice, so it does not retry this itself: aws/aws-sdk-js-v3#6770.
    await this.patiently(() => retry(PAUSES_MS, () => true, put));
  }

  async download(Key: string, file: string): Promise<void> {
    const { Body } = await this.patiently(() => this.s3.send(new GetObjectCommand({ Bucket: this.Bucket, Key })));
    await pipeline(Body as Readable, writeLargeFile(file));
  }

  async delete(Key: string): Promise<void> {
    await this.patiently(() => this.s3.send(new DeleteObjectCommand({ Bucket: this.Bucket, Key })));
  }

  private async read(Key: string, most = Infinity): Promise<{ bytes: Buffer; tag?: string } | undefined> {
    try {
      const { Body, ETag } = await this.patiently(() =>
        this.s3.send(new GetObjectCommand({ Bucket: this.Bucket, Key })),
      );
      return { bytes: await firstBytes(Body as Readable, most), tag: ETag };
    } catch (cause) {
      // Only NoSuchKey means that the object is absent. Taking a 403 for that would create a second CA.
      if ((cause as Error).name === 'NoSuchKey') return undefined;
      throw new Error(`Cannot read ${Key} from the store`, { cause });
    }
  }

  /** Says whether the write's condition held. */
  private async write(input: Omit<PutObjectCommandInput, 'Bucket'>): Promise<boolean> {
    const put = () => this.patiently(() => this.s3.send(new PutObjectCommand({ Bucket: this.Bucket, ...input })));
    try {
      await retry(PAUSES_MS, ({ name }) => name === 'ConditionalRequestConflict', put);
      return true;
    } catch (cause) {
      const { name } = cause as Error;
      // If-Match on an object that was deleted meanwhile gets a 404.
      if (name === 'PreconditionFailed' || (name === 'NoSuchKey' && input.IfMatch)) return false;
      throw new Error(`Cannot write ${input.Key} to the store`, { cause });
    }
  }

  private pages(Prefix: string, Delimiter?: string) {
    return this.patiently(async () => {
      const pages = [];
      for await (const page of paginateListObjectsV2({ client: this.s3 }, { Bucket: this.Bucket, Prefix, Delimiter }))
        pages.push(page);
      return pages;
    });
  }
}

/** Leaving the loop early ends the download. */
async function firstBytes(body: Readable, most: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((length += chunk.length) >= most) break;
  }
  return Buffer.concat(chunks).subarray(0, most);
}

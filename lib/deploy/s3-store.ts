import {
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  PutObjectCommand,
  type S3Client,
} from '@aws-sdk/client-s3';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Store } from '../store/store';
import { retry, whileRightsSettle } from './retry';

const PAUSES_MS = [200, 1000, 3000];

export class S3Store implements Store {
  constructor(
    private readonly s3: S3Client,
    private readonly Bucket: string,
  ) {}

  async get(Key: string): Promise<Buffer | undefined> {
    try {
      const { Body } = await whileRightsSettle(() => this.s3.send(new GetObjectCommand({ Bucket: this.Bucket, Key })));
      return Buffer.from((await Body?.transformToByteArray()) ?? []);
    } catch (cause) {
      // Only this means "absent". Taking a 403 for it would create a second CA.
      if ((cause as Error).name === 'NoSuchKey') return undefined;
      throw new Error(`Cannot read ${Key} from the store`, { cause });
    }
  }

  async has(Key: string): Promise<boolean> {
    // Only ever a short cut: when in doubt, the caller writes the same bytes again.
    return this.s3.send(new HeadObjectCommand({ Bucket: this.Bucket, Key })).then(Boolean, () => false);
  }

  async put(Key: string, Body: Buffer): Promise<void> {
    await whileRightsSettle(() => this.s3.send(new PutObjectCommand({ Bucket: this.Bucket, Key, Body })));
  }

  async create(Key: string, Body: Buffer): Promise<boolean> {
    const put = () => this.s3.send(new PutObjectCommand({ Bucket: this.Bucket, Key, Body, IfNoneMatch: '*' }));
    try {
      await retry(
        PAUSES_MS,
        ({ name }) => name === 'ConditionalRequestConflict',
        () => whileRightsSettle(put),
      );
      return true;
    } catch (cause) {
      if ((cause as Error).name === 'PreconditionFailed') return false;
      throw new Error(`Cannot write ${Key} to the store`, { cause });
    }
  }

  async upload(Key: string, file: string, sha256: string): Promise<void> {
    const checks = {
      ContentLength: (await stat(file)).size,
      ChecksumSHA256: Buffer.from(sha256, 'hex').toString('base64'),
    };
    // The SDK cannot send a stream twice, so it does not retry this itself.
    const put = () =>
      this.s3.send(new PutObjectCommand({ Bucket: this.Bucket, Key, Body: createReadStream(file), ...checks }));
    await retry(PAUSES_MS, () => true, put);
  }

  async delete(Key: string): Promise<void> {
    await this.s3.send(new DeleteObjectCommand({ Bucket: this.Bucket, Key }));
  }
}

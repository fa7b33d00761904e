import { S3Client } from '@aws-sdk/client-s3';
import { S3Store } from '../aws/s3-store';
import type { Store } from '../store/store';
import { clientSettings } from './aws';
import { fact } from './node';

export function openStore(): Store {
  return new S3Store(new S3Client(clientSettings('s3')), fact('BUCKET'));
}

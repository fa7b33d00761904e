import { Fn, Stack, Token } from 'aws-cdk-lib';
import type * as iam from 'aws-cdk-lib/aws-iam';
import type { Content } from '../plan/model';
import { parseEcrRegistry, parseImage } from '../spec/image-reference';
import { allow } from './policy';

/** Lets the deploy handler read the user's objects, secrets and ECR images, and no others. */
export function grantSources(handler: iam.Policy, sources: readonly Content[]): void {
  const { partition } = Stack.of(handler);

  const objects = sources.flatMap((source) => (source.kind === 's3' ? objectArn(partition, source.uri) : []));
  if (objects.length > 0) {
    allow(handler, ['s3:GetObject'], objects);
    decryptVia(handler, 's3');
  }

  const secrets = sources.flatMap((source) => (source.kind === 'secret' ? [source.arn, `${source.arn}-??????`] : []));
  if (secrets.length > 0) {
    allow(handler, ['secretsmanager:GetSecretValue'], secrets);
    decryptVia(handler, 'secretsmanager');
  }

  const repositories = sources.flatMap((source) =>
    source.kind === 'image' ? repositoryArn(partition, source.reference) : [],
  );
  if (repositories.length > 0) {
    allow(handler, ['ecr:BatchGetImage', 'ecr:GetDownloadUrlForLayer'], repositories);
    allow(handler, ['ecr:GetAuthorizationToken'], ['*']);
  }
}

/** The source's key is not known at synth, and its own policy still has its say. */
export function decryptVia(handler: iam.Policy, service: string): void {
  allow(handler, ['kms:Decrypt'], ['*'], { StringLike: { 'kms:ViaService': `${service}.*` } });
}

function objectArn(partition: string, uri: string): string {
  const path = uri.startsWith('s3://') ? uri.slice('s3://'.length) : Fn.select(1, Fn.split('s3://', uri));
  return `arn:${partition}:s3:::${path}`;
}

function repositoryArn(partition: string, reference: string): string[] {
  // What is hidden in a token may be any repository.
  if (Token.isUnresolved(reference)) return [`arn:${partition}:ecr:*:*:repository/*`];
  const image = parseImage(reference);
  const ecr = image && parseEcrRegistry(image.registry);
  return ecr ? [`arn:${partition}:ecr:${ecr.region}:${ecr.account}:repository/${image.repository}`] : [];
}

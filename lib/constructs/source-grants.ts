import { Fn, Reference, Stack, Token, Tokenization } from 'aws-cdk-lib';
import type * as iam from 'aws-cdk-lib/aws-iam';
import type { Content } from '../protocol/seed';
import { parseEcrRegistry, parseImage } from '../spec/image-reference';
import type { FileOptions } from '../spec/options';
import type { HandlerRights } from './handler-rights';
import { isPartOfEnvironment } from './sizes';

/** Lets the deploy handler read the user's objects, secrets and ECR images, and no others. */
export function grantSources(handler: HandlerRights, sources: readonly Content[]): void {
  const { partition } = handler.stack;

  const objects = sources.flatMap((source) => (source.kind === 's3' ? objectArn(partition, source.uri) : []));
  if (objects.length > 0) {
    handler.allow(['s3:GetObject'], objects);
    handler.allow(['kms:Decrypt'], ['*'], via('s3'));
  }

  const secrets = sources.flatMap((source) => (source.kind === 'secret' ? [source.arn, `${source.arn}-??????`] : []));
  if (secrets.length > 0) {
    handler.allow(['secretsmanager:GetSecretValue'], secrets);
    handler.allow(['kms:Decrypt'], ['*'], via('secretsmanager'));
  }

  const repositories = sources.flatMap((source) =>
    referencesIn(source).flatMap((reference) => repositoryArn(partition, reference)),
  );
  if (repositories.length > 0) {
    handler.allow(['ecr:BatchGetImage', 'ecr:GetDownloadUrlForLayer'], repositories);
    handler.allow(['ecr:GetAuthorizationToken'], ['*']);
  }
}

/** Grants the sources of the workers' files in the control plane's stack, so that no stack of workers repeats them. */
export function grantFiles(handler: HandlerRights, files: readonly FileOptions[] = []): void {
  // A source that may be in another stack is left to the workers, because that stack may depend on this one.
  const isAtHand = (source: string) =>
    Tokenization.reverseString(source).tokens.every(
      (token) =>
        isPartOfEnvironment(token) || (Reference.isReference(token) && Stack.of(token.target) === handler.stack),
    );
  const sources = files.flatMap(({ s3Uri, secretArn, version = '' }): Content[] => {
    if (s3Uri && isAtHand(s3Uri)) return [{ kind: 's3', uri: s3Uri, version }];
    return secretArn && isAtHand(secretArn) ? [{ kind: 'secret', arn: secretArn, version }] : [];
  });
  grantSources(handler, sources);
}

/** The condition on decrypting a source, whose key is not known at synth. The key's own policy still has its say. */
export function via(service: string): iam.Conditions {
  return { StringLike: { 'kms:ViaService': `${service}.*` } };
}

export function objectArn(partition: string, uri: string): string {
  const path = uri.startsWith('s3://') ? uri.slice('s3://'.length) : Fn.select(1, Fn.split('s3://', uri));
  return `arn:${partition}:s3:::${path}`;
}

/** What a source names in an OCI registry. */
function referencesIn(source: Content): string[] {
  if (source.kind === 'image') return [source.reference];
  if (source.kind !== 'chart' || source.repository.startsWith('https://')) return [];
  return [`${source.repository.replace(/^oci:\/\/|\/+$/g, '')}/${source.name}`];
}

function repositoryArn(partition: string, reference: string): string[] {
  // What is hidden in a token may be any repository.
  if (Token.isUnresolved(reference)) return [`arn:${partition}:ecr:*:*:repository/*`];
  const image = parseImage(reference);
  const ecr = image && parseEcrRegistry(image.registry);
  return ecr ? [`arn:${partition}:ecr:${ecr.region}:${ecr.account}:repository/${image.repository}`] : [];
}

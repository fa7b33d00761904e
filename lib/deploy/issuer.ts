/** The two documents by which STS verifies a pod's token. */
import { createHash, createPublicKey } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { retryFor } from '../aws/retry';
import type { IssuerProperties } from '../protocol/resources';
import { ISSUER_PATHS } from '../protocol/web-identity';
import { Credentials } from './credentials';
import { expectSuccess } from './download';
import type { Services } from './services';

/** A new distribution's name takes a while to resolve, and a cache may hold an error or an older document. */
const SERVED_WITHIN_MS = 10 * 60_000;

/**
 * Writes the documents, and waits until they are really served, because IAM asks the issuer as the provider is created.
 */
export async function publishIssuer({ Issuer, Folder }: IssuerProperties, { store, sources }: Services): Promise<void> {
  const documents = Object.entries(documentsOf(Issuer, await new Credentials(store).signingKeys('service-account')));
  for (const [path, document] of documents) await sources.putDocument(Folder + path, document);
  for (const [path, document] of documents) {
    const expectServed = async () => {
      const answer = expectSuccess(
        await fetch(Issuer + path, { redirect: 'error', signal: AbortSignal.timeout(10_000) }),
      );
      if (!isDeepStrictEqual(JSON.parse(await answer.text()), document)) throw new Error('it has another document');
    };
    await retryFor(SERVED_WITHIN_MS, () => true, expectServed).catch((cause: unknown) => {
      throw new Error(`${Issuer}${path} does not serve ${Folder}${path}`, { cause });
    });
  }
}

/**
 * Deletes the documents from our bucket. In a bucket of the user's they stay, since a cluster that was restored from
 * this one has the same key.
 */
export async function withdrawIssuer({ Folder, IsOurs }: IssuerProperties, { sources }: Services): Promise<void> {
  if (IsOurs === 'true') for (const path of Object.values(ISSUER_PATHS)) await sources.deleteDocument(Folder + path);
}

function jwkOf(signingKey: string): object {
  const key = createPublicKey(signingKey);
  // The API server names the key in each token by this digest.
  const kid = createHash('sha256')
    .update(key.export({ type: 'spki', format: 'der' }))
    .digest('base64url');
  return { use: 'sig', alg: 'RS256', kid, ...key.export({ format: 'jwk' }) };
}

function documentsOf(issuer: string, signingKeys: readonly string[]): Record<string, object> {
  return {
    // Sorted, so that a change of the signer alone is no new document to wait for.
    [ISSUER_PATHS.keys]: { keys: signingKeys.toSorted().map(jwkOf) },
    [ISSUER_PATHS.discovery]: {
      issuer,
      jwks_uri: issuer + ISSUER_PATHS.keys,
      response_types_supported: ['id_token'],
      subject_types_supported: ['public'],
      id_token_signing_alg_values_supported: ['RS256'],
      claims_supported: ['sub', 'iss'],
    },
  };
}

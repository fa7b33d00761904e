import { whileRightsSettle } from '../aws/retry';
import { required } from '../required';
import { type ImageReference, parseEcrRegistry } from '../spec/image-reference';
import { sha256 } from '../store/digest';
import { expectSuccess, persistently, Refusal, save } from './download';
import type { Sources } from './services';

export interface Descriptor {
  readonly mediaType: string;
  readonly digest: string;
  readonly size: number;
  readonly platform?: { readonly os: string; readonly architecture: string };
}

const MANIFEST_TYPES = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
  'application/vnd.docker.distribution.manifest.v2+json',
];

/** ECR's 403, under the name that the rest of AWS gives it. */
class Denial extends Refusal {
  override readonly name = 'AccessDenied';
}

function patiently<T>(exchange: () => Promise<T>): Promise<T> {
  return whileRightsSettle(() => persistently(exchange));
}

/** Pulls from one repository of an OCI registry: anonymously, or from ECR with the function's own role. */
export class Repository {
  private authorization?: string;

  constructor(
    private readonly image: ImageReference,
    private readonly sources: Pick<Sources, 'ecrLogin'>,
  ) {}

  /** `version` is a tag or a digest. */
  manifest(version: string): Promise<{ descriptor: Descriptor; body: Buffer }> {
    return patiently(async () => {
      const response = expectSuccess(await this.get(`manifests/${version}`));
      const body = Buffer.from(await response.arrayBuffer());
      const digest = `sha256:${sha256(body)}`;
      if (version.startsWith('sha256:') && digest !== version) throw new Refusal(`${version} arrived as ${digest}`);
      const mediaType = response.headers.get('content-type')?.split(';')[0] ?? '';
      return { descriptor: { mediaType, digest, size: body.length }, body };
    });
  }

  saveBlob(digest: string, file: string): Promise<void> {
    return patiently(async () => save(await this.get(`blobs/${digest}`), file, digest.replace('sha256:', '')));
  }

  private async get(path: string): Promise<Response> {
    const { registry, repository } = this.image;
    const host = registry === 'docker.io' ? 'registry-1.docker.io' : registry;
    // As with every container tool, only a registry on this very machine is spoken to without TLS.
    const scheme = /^(localhost|127\.0\.0\.1)(:|$)/.test(host) ? 'http' : 'https';
    // fetch drops the authorization when it follows a redirect to another host, as blob stores expect.
    const request = () =>
      fetch(`${scheme}://${host}/v2/${repository}/${path}`, {
        headers: {
          accept: MANIFEST_TYPES.join(', '),
          ...(this.authorization && { authorization: this.authorization }),
        },
      });

    let response = await request();
    if (response.status === 401) {
      await response.body?.cancel();
      this.authorization = await this.logIn(response.headers.get('www-authenticate') ?? '');
      response = await request();
    }
    if (response.status === 403 && parseEcrRegistry(registry)) {
      await response.body?.cancel();
      // A token may stand for the rights that the role had when it was issued.
      this.authorization = undefined;
      throw new Denial("ECR answered 403. The repository's policy has to let the deploy's function pull");
    }
    return response;
  }

  private async logIn(challenge: string): Promise<string> {
    const ecr = parseEcrRegistry(this.image.registry);
    if (ecr) {
      // The call has had its own retries, which another round would multiply.
      return this.sources.ecrLogin(ecr.region).catch((cause: unknown) => {
        throw new Refusal('the login failed', { cause });
      });
    }

    const pairs = [...challenge.matchAll(/(\w+)="([^"]*)"/g)].map(
      ([, name = '', value = '']) => [name, value] as const,
    );
    const { realm, service, scope = `repository:${this.image.repository}:pull` } = Object.fromEntries(pairs);
    if (!/^bearer/i.test(challenge) || !realm) {
      throw new Refusal('the registry wants a password. Use ECR, or set artifacts.mirrorImages to false');
    }
    const url = new URL(realm);
    if (service) url.searchParams.set('service', service);
    url.searchParams.set('scope', scope);
    const answer = (await expectSuccess(await fetch(url)).json()) as { token?: string; access_token?: string };
    return `Bearer ${required(answer.token ?? answer.access_token, `The token in the answer of ${url.host}`)}`;
  }
}

import type { ChildProcess } from 'node:child_process';
import { request as httpRequest } from 'node:http';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { stringifyYaml } from '../spec/yaml';
import { readLargeFile } from '../store/large-files';
import type { Exchange } from './aws/protocol';
import { writeTree } from './machine/machine-image';
import { start, stop, until } from './processes';
import { DOWNLOADS_HOST, PRIVATE_REGISTRY_HOST } from './site';
import type { Tools } from './tools';
import { OWN_TAG, UNVERSIONED } from './tools/image-recipes';

const REGISTRY = '127.0.0.1:5000';

/** What the internet would serve: the downloads, and a real registry. */
export class Upstream {
  /** The address of each client, so that a test can see who downloads from outside the store. */
  readonly clients = new Set<string | undefined>();
  /** Those that the private registry takes, each as `user:password`. */
  readonly logins = new Set<string>();
  private registry?: ChildProcess;

  constructor(private readonly tools: Tools) {}

  async start(folder: string): Promise<void> {
    const storage = {
      filesystem: { rootdirectory: this.tools.registryStorage },
      maintenance: { readonly: { enabled: true } },
    };
    writeTree(folder, { 'registry.yaml': stringifyYaml([{ version: '0.1', storage, http: { addr: REGISTRY } }]) });
    this.registry = start(
      [...this.tools.registry, 'serve', join(folder, 'registry.yaml')],
      join(folder, 'registry.log'),
    );
    await until('the registry', async () => (await fetch(`http://${REGISTRY}/v2/`)).ok, 30);
  }

  async stop(): Promise<void> {
    if (this.registry) await stop(this.registry);
  }

  async serve({ request, response, url }: Exchange): Promise<void> {
    this.clients.add(request.socket.remoteAddress);
    if (url.hostname === DOWNLOADS_HOST)
      return pipeline(readLargeFile(join(this.tools.downloads, basename(url.pathname))), response);

    const { method, headers } = request;
    const login = Buffer.from(headers.authorization?.replace(/^Basic /, '') ?? '', 'base64').toString();
    if (url.hostname === PRIVATE_REGISTRY_HOST && !this.logins.has(login))
      return void response.writeHead(401, { 'www-authenticate': 'Basic realm="rehearsal"' }).end();

    const forwarded = httpRequest(
      `http://${REGISTRY}${withOwnTag(url.pathname)}`,
      { method, headers, agent: false },
      (answer) => {
        answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
      },
    );
    return pipeline(request, forwarded);
  }
}

function withOwnTag(path: string): string {
  const [, repository = ''] = /^\/v2\/(.+)\/manifests\/[^:]+$/.exec(path) ?? [];
  return Object.values(UNVERSIONED).includes(repository) ? `/v2/${repository}/manifests/${OWN_TAG}` : path;
}

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { RemoteContent, Seed } from '../protocol/seed';
import { required } from '../required';
import { sha256OfFile } from '../store/digest';
import type { StoredObject } from '../store/index-format';
import { folderOf, keys } from '../store/keys';
import { writeLargeFile } from '../store/large-files';
import { inScratchFolder } from '../store/scratch';
import { extractMembers } from './archive';
import { fetchChart } from './chart-repository';
import { download } from './download';
import { expectCopyable } from './entitlements';
import { type ArchivedImage, archiveImage } from './oci-archive';
import { Once } from './once';
import { expectRegistryLogins } from './registry-logins';
import { remember, type Services } from './services';

type Remote<Kind> = Extract<RemoteContent, { kind: Kind }>;

/** Copies what a node needs from elsewhere into the store, by way of the disk, so that little is held in memory. */
export class Mirror {
  private readonly once = new Once();

  constructor(
    private readonly seed: Seed,
    private readonly services: Services,
    /** The S3 URI of the agent's asset. */
    private readonly agentUri?: string,
  ) {}

  async copy(content: RemoteContent): Promise<StoredObject> {
    const { sources, bucket } = this.services;
    switch (content.kind) {
      case 'download':
        return artifact(await this.binary(content));
      case 'image':
        return artifact((await this.image(content)).sha256);
      case 'agent':
        return artifact(await this.agent(content));
      case 's3':
        expectCopyable(content.uri, folderOf(this.seed), bucket);
        return this.userFile(['s3', content.uri, content.version], async (file) =>
          pipeline(await sources.s3Object(content.uri), writeLargeFile(file)),
        );
      case 'chart':
        return this.userFile(
          ['chart', content.repository, content.name, content.version, content.sha256 ?? ''],
          (file) => fetchChart(content, file, sources),
        );
      case 'secret':
        return this.userFile(['secret', content.arn, content.version], async (file) => {
          const secret = await sources.secret(content.arn);
          if (content.holds) expectRegistryLogins(secret, content.arn);
          await writeFile(file, secret);
        });
    }
  }

  /** A tag is resolved once, and keeps the digest that it had then. */
  image({ reference, architecture }: Remote<'image'>): Promise<ArchivedImage & { sha256: string }> {
    return this.remembered(['image', reference, architecture], async (folder) => {
      const file = join(folder, 'image.tar');
      const image = await archiveImage(reference, architecture, file, this.services.sources);
      return { ...image, sha256: await this.upload(file, keys.artifact) };
    });
  }

  private agent({ sha256 }: Remote<'agent'>): Promise<string> {
    return this.remembered(['agent', sha256], async (folder) => {
      if (!this.agentUri) throw new Error('The resource does not say where the agent is');
      const file = join(folder, 'agent.js');
      await pipeline(await this.services.sources.s3Object(this.agentUri), writeLargeFile(file));
      if ((await sha256OfFile(file)) !== sha256) throw new Error(`${this.agentUri} is not the agent that synth saw`);
      return this.upload(file, keys.artifact);
    });
  }

  /** Archives are unpacked here, so that a node needs no xz and can check each executable by itself. */
  private async binary({ url, sha256, member }: Remote<'download'>): Promise<string> {
    const members = this.seed.files
      .flatMap(({ content }) => (content.kind === 'download' && content.sha256 === sha256 && content.member) || [])
      .sort();

    const hashes = await this.remembered(['download', sha256, ...members], async (folder) => {
      const file = join(folder, '.download');
      await download(url, file, sha256);
      if (members.length === 0) return [await this.upload(file, keys.artifact)];
      await extractMembers(file, members, folder);
      return Promise.all(members.map((name) => this.upload(join(folder, name), keys.artifact)));
    });
    return required(hashes[member ? members.indexOf(member) : 0], `The hash of ${member ?? 'a download'}`);
  }

  private async userFile(question: string[], fetchTo: (file: string) => Promise<void>): Promise<StoredObject> {
    const owner = folderOf(this.seed);
    const keyFor = (sha256: string) => keys.object(owner, sha256);
    const sha256 = await this.remembered([owner, ...question], async (folder) => {
      await fetchTo(join(folder, 'file'));
      return this.upload(join(folder, 'file'), keyFor);
    });
    return { key: keyFor(sha256), sha256 };
  }

  private remembered<T>(question: string[], work: (folder: string) => Promise<T>): Promise<T> {
    return this.once.run(JSON.stringify(question), () =>
      remember(this.services.store, question, () => inScratchFolder(work)),
    );
  }

  private async upload(file: string, keyFor: (sha256: string) => string): Promise<string> {
    const sha256 = await sha256OfFile(file);
    const { store } = this.services;
    if (!(await store.has(keyFor(sha256)))) await store.upload(keyFor(sha256), file, sha256);
    return sha256;
  }
}

function artifact(sha256: string): StoredObject {
  return { key: keys.artifact(sha256), sha256 };
}

import { readFile } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { pack } from 'tar-stream';
import { parseImage } from '../spec/image-reference';
import { readLargeFile, writeLargeFile } from '../store/large-files';
import { type Descriptor, Repository } from './registry';
import type { Sources } from './services';

export interface ArchivedImage {
  /** The name and manifest digest under which containerd lists it after an import. */
  readonly name: string;
  readonly digest: string;
}

interface Manifest {
  readonly manifests?: Descriptor[];
  readonly config?: Descriptor;
  readonly layers?: Descriptor[];
}

/** Writes one platform of an image to a file, as an OCI archive whose bytes depend on nothing but the image. */
export async function archiveImage(
  reference: string,
  architecture: string,
  file: string,
  sources: Pick<Sources, 'ecrLogin'>,
): Promise<ArchivedImage> {
  try {
    const image = parseImage(reference);
    if (!image) throw new Error('it is not an image reference');
    const repository = new Repository(image, sources);
    const { descriptor, body, blobs } = await platformManifest(repository, image.version, architecture);

    const blobFile = (index: number) => `${file}.${index}`;
    for (const [index, blob] of blobs.entries()) await repository.saveBlob(blob.digest, blobFile(index));
    const config = JSON.parse(await readFile(blobFile(0), 'utf8')) as { architecture?: string };
    if (config.architecture !== architecture) throw new Error(`it is not built for ${architecture}`);

    const tar = pack();
    const header = (name: string, size?: number) => ({ name, size, mtime: new Date(0) });
    const blobName = ({ digest }: Descriptor) => `blobs/${digest.replace(':', '/')}`;
    const fill = async () => {
      const manifests = [{ ...descriptor, annotations: { 'io.containerd.image.name': image.name } }];
      tar.entry(header('oci-layout'), JSON.stringify({ imageLayoutVersion: '1.0.0' }));
      tar.entry(header('index.json'), JSON.stringify({ schemaVersion: 2, manifests }));
      tar.entry(header(blobName(descriptor)), body);
      for (const [index, blob] of blobs.entries()) {
        await pipeline(
          readLargeFile(blobFile(index)),
          tar.entry(header(blobName(blob), blob.size)) as unknown as Writable,
        );
      }
      tar.finalize();
    };
    await Promise.all([pipeline(tar, writeLargeFile(file)), fill()]);
    return { name: image.name, digest: descriptor.digest };
  } catch (cause) {
    throw new Error(`Cannot mirror ${reference}`, { cause });
  }
}

/** The manifest for one architecture, with its blobs: the configuration first, then each layer once. */
async function platformManifest(repository: Repository, version: string, architecture: string) {
  const parse = (body: Buffer) => JSON.parse(body.toString()) as Manifest;
  let manifest = await repository.manifest(version);

  const { manifests } = parse(manifest.body);
  if (manifests) {
    const match = manifests.find(({ platform }) => platform?.os === 'linux' && platform.architecture === architecture);
    if (!match) throw new Error(`it is not built for ${architecture}`);
    manifest = await repository.manifest(match.digest);
  }

  const { config, layers = [] } = parse(manifest.body);
  if (!config) throw new Error('its manifest is in a format that containerd no longer reads');
  return { ...manifest, blobs: [...new Map([config, ...layers].map((blob) => [blob.digest, blob])).values()] };
}

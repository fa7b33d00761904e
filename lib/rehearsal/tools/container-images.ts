import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sha256, sha256OfFile } from '../../store/digest';
import { run } from '../processes';

export interface ImageRecipe {
  /** The repository and tag, without a registry. */
  readonly name: string;
  /** Files on this machine, by their path in the image. */
  readonly files: Record<string, string>;
  /** Executable files that are given by their text. */
  readonly texts?: Record<string, string>;
  readonly entrypoint?: string[];
  readonly user?: string;
}

/** Writes images into the storage folder of a `docker-registry`, each as an index over one amd64 manifest. */
export async function writeImages(storage: string, recipes: ImageRecipe[]): Promise<void> {
  for (const recipe of recipes) await writeImage(join(storage, 'docker', 'registry', 'v2'), recipe);
}

async function writeImage(storage: string, { name, files, texts, entrypoint, user }: ImageRecipe): Promise<void> {
  const [repository = '', tag = ''] = name.split(':');
  const write = (path: string, data: string | Buffer) => {
    mkdirSync(dirname(join(storage, path)), { recursive: true });
    writeFileSync(join(storage, path), data);
  };
  const blob = (mediaType: string, data: Buffer | object) => {
    const bytes = Buffer.isBuffer(data) ? data : Buffer.from(JSON.stringify(data));
    const hash = sha256(bytes);
    write(`blobs/sha256/${hash.slice(0, 2)}/${hash}/data`, bytes);
    const links = /manifest|index/.test(mediaType) ? '_manifests/revisions' : '_layers';
    write(`repositories/${repository}/${links}/sha256/${hash}/link`, `sha256:${hash}`);
    return { mediaType, digest: `sha256:${hash}`, size: bytes.length };
  };
  const document = (mediaType: string, fields: object) => blob(mediaType, { schemaVersion: 2, mediaType, ...fields });

  const layer = join(storage, 'layer.tar');
  await packFiles(files, layer, texts);
  const platform = { architecture: 'amd64', os: 'linux' };
  const config = blob('application/vnd.oci.image.config.v1+json', {
    ...platform,
    config: {
      Entrypoint: entrypoint,
      User: user,
      Env: ['PATH=/usr/local/bin:/usr/sbin:/usr/bin', 'AWS_EC2_METADATA_DISABLED=true'],
    },
    rootfs: { type: 'layers', diff_ids: [`sha256:${await sha256OfFile(layer)}`] },
  });
  const layers = [blob('application/vnd.oci.image.layer.v1.tar', readFileSync(layer))];
  rmSync(layer);

  const manifest = document('application/vnd.oci.image.manifest.v1+json', { config, layers });
  const index = document('application/vnd.oci.image.index.v1+json', { manifests: [{ ...manifest, platform }] });
  write(`repositories/${repository}/_manifests/tags/${tag}/current/link`, index.digest);
}

/** A tar of files on this machine, by their path in it. */
export async function packFiles(
  files: Record<string, string>,
  archive: string,
  texts: Record<string, string> = {},
): Promise<void> {
  const tree = `${archive}.tree`;
  for (const [path, source] of Object.entries(files)) {
    mkdirSync(dirname(join(tree, path)), { recursive: true });
    copyFileSync(source, join(tree, path));
  }
  for (const [path, text] of Object.entries(texts)) {
    mkdirSync(dirname(join(tree, path)), { recursive: true });
    writeFileSync(join(tree, path), text, { mode: 0o755 });
  }
  await run(['chmod', '-R', 'a+rX', tree]);
  await run(['tar', '--create', '--auto-compress', '--file', archive, '--directory', tree, '.']);
  rmSync(tree, { recursive: true });
}

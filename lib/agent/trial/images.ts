/** Unpacks a pod's image without containerd, whose store is the node's. */
import { mkdirSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { AgentConfig } from '../../protocol/agent-config';
import { PATHS } from '../../protocol/conventions';
import { imageName } from '../../protocol/image-name';
import { run } from '../node';
import type { ImageSettings } from './manifest';

interface Descriptor {
  readonly digest: string;
  readonly platform?: { readonly architecture: string };
}

/** An index or a manifest. */
interface Listing {
  readonly manifests?: Descriptor[];
  readonly config?: Descriptor;
  readonly layers?: Descriptor[];
}

const ARCHITECTURE = process.arch === 'x64' ? 'amd64' : process.arch;

/** The revision's archive of an image, if it has one. */
export function archiveOf(reference: string, { images }: Pick<AgentConfig, 'images'>): string | undefined {
  const name = imageName(reference);
  return images.find(({ image }) => image.startsWith(`${name} `))?.archive;
}

/** Has the node's containerd write out an image that it holds. That only reads its store. */
export async function exportImage(reference: string, file: string): Promise<void> {
  const options = ['--local', `--platform=linux/${ARCHITECTURE}`];
  await run(PATHS.ctr, '--namespace=k8s.io', 'images', 'export', ...options, file, imageName(reference));
}

/** A file that a later layer deletes stays, which keeps no program from starting. */
export async function unpackImage(archive: string, root: string): Promise<ImageSettings> {
  const layout = `${root}.layout`;
  const extract = (file: string, folder: string) => {
    mkdirSync(folder, { recursive: true });
    return run('tar', '--extract', '--numeric-owner', `--file=${file}`, `--directory=${folder}`);
  };
  const blob = ({ digest }: Descriptor) => `${layout}/blobs/${digest.replace(':', '/')}`;
  const read = (file: string): unknown => JSON.parse(readFileSync(file, 'utf8'));

  await extract(archive, layout);
  let listing = read(`${layout}/index.json`) as Listing;
  while (!listing.config) {
    const own = listing.manifests?.find(({ platform }) => !platform || platform.architecture === ARCHITECTURE);
    if (!own) throw new Error(`its image is not built for ${ARCHITECTURE}`);
    listing = read(blob(own)) as Listing;
  }
  for (const layer of listing.layers ?? []) await extract(blob(layer), root);
  const { config = {} } = read(blob(listing.config)) as { config?: ImageSettings };
  await rm(layout, { recursive: true });
  return config;
}

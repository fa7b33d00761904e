import { readFileSync } from 'node:fs';
import type { AgentConfig } from '../../protocol/agent-config';
import { PATHS } from '../../protocol/conventions';
import type { Programs } from '../../protocol/programs';
import type { Placement } from '../../store/index-format';
import { keys } from '../../store/keys';
import { fact, seeder } from '../node';
import type { Described } from './changes';

/** A revision that is wholly on this node, whether or not it is installed. */
export interface Staged extends Described {
  /** `source` is where a file's bytes lie for now. */
  readonly files: readonly (Placement & { readonly source: string })[];
  /** The revision's images, each with the path at which its archive lies for now. */
  readonly images: AgentConfig['images'];
}

export async function stage(folder: string, digest: string): Promise<Staged> {
  const rows = (await seeder('stage', digest)).matchAll(/^(\d+) (\d+):(\d+) (\S+) (.*)$/gm);
  const files = [...rows].map(([, mode = '', uid, gid, source = '', path = '']) => {
    return { path, mode, uid: Number(uid), gid: Number(gid), source: source === '-' ? path : source };
  });
  const sourceOf = (path: string) => files.find((file) => file.path === path)?.source ?? path;
  const read = (path: string): unknown => JSON.parse(readFileSync(sourceOf(path), 'utf8'));
  const { images } = read(PATHS.agentConfig) as AgentConfig;
  return {
    digest,
    index: readFileSync(`${PATHS.seederCache}/${fact('BUCKET')}/${keys.revision(folder, digest)}`, 'utf8'),
    programs: read(PATHS.programs) as Programs,
    files,
    images: images.map(({ archive, image }) => ({ archive: sourceOf(archive), image })),
  };
}

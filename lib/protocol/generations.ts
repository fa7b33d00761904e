/** The generations that the options ask for, and the names that tell one generation of a key from another. */
import type { KeyRotation, RotationOptions } from '../spec/options';

export type RotatedName = keyof RotationOptions;
export type Wanted = Required<KeyRotation>;

/**
 * The rotation that the options ask for. It has no entry for the encryption key if the cluster has an encryption
 * configuration of the user's.
 */
export type RotationWish = Partial<Record<RotatedName, Wanted>>;

export const FIRST_GENERATION: Wanted = { generation: 1, dropOld: false };

/** Something outside the cluster may hold these, so the old generation stays until a deploy has `dropOld`. */
export const DROPPED_ON_REQUEST: readonly RotatedName[] = [
  'clusterCa',
  'serviceAccountKey',
  'bootstrapToken',
  'staticTokens',
];

/** The generations of a token that are valid, the newest first. */
export function validGenerations({ generation, dropOld }: Wanted): number[] {
  return dropOld || generation === 1 ? [generation] : [generation, generation - 1];
}

/**
 * A name with its generation. The first generation has no number, so that clusters that have never rotated keep their
 * names.
 */
export function numbered(name: string, generation: number, separator = '.'): string {
  return generation === 1 ? name : `${name}${separator}${generation}`;
}

export function authorityCommonName(name: string, generation: number): string {
  return numbered(`kubeseed-${name}`, generation, '-');
}

/** Undefined for an authority that is not ours. */
export function parseAuthorityName(commonName: string): { name: string; generation: number } | undefined {
  const [, name, generation = '1'] = /^kubeseed-(.+?)(?:-(\d+))?$/.exec(commonName) ?? [];
  return name ? { name, generation: Number(generation) } : undefined;
}

/** A bootstrap token's ID has six letters or digits. */
export function joinTokenId(generation: number): string {
  return generation === 1 ? 'worker' : `wkr${String(generation).padStart(3, '0')}`;
}

export const JOIN_TOKEN_USER = /^system:bootstrap:(worker|wkr\d{3})$/;

export function encryptionKeyOf(generation: number): { name: string; secretName: string } {
  return { name: `kubeseed-${generation}`, secretName: `encryption/${generation}` };
}

/** The cluster CA's name in a worker's seed. It says what the options ask for, so that a rotation replaces workers. */
export function workersAuthority({ generation, dropOld }: Wanted): string {
  return generation === 1 ? 'cluster' : `cluster@${generation}${dropOld ? '-alone' : ''}`;
}

export function parseWorkersAuthority(name: string): Wanted | undefined {
  const found = /^cluster(?:@(\d+)(-alone)?)?$/.exec(name);
  return found ? { generation: Number(found[1] ?? 1), dropOld: Boolean(found[2]) } : undefined;
}

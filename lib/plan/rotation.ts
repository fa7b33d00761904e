import { FIRST_GENERATION, type RotatedName, type RotationWish, type Wanted } from '../protocol/generations';
import { KEY_NAMES } from '../protocol/keyring';
import type { ClusterSpec } from '../spec/cluster-spec';

export function wanted({ rotation }: ClusterSpec, name: RotatedName): Wanted {
  const { generation, dropOld = false } = rotation?.[name] ?? FIRST_GENERATION;
  return { generation, dropOld };
}

export function hasOwnEncryption({ encryption }: ClusterSpec): boolean {
  return Boolean(encryption?.configFile ?? encryption?.secretArn);
}

/** As JSON, since CloudFormation would turn its numbers and switches into strings. */
export function rotationWishOf(spec: ClusterSpec): string {
  const names = [...KEY_NAMES, 'bootstrapToken', 'staticTokens'] as const;
  const generated = names.filter((name) => name !== 'encryptionKey' || !hasOwnEncryption(spec));
  const wish: RotationWish = Object.fromEntries(generated.map((name) => [name, wanted(spec, name)]));
  return JSON.stringify(wish);
}

import { readFileSync } from 'node:fs';
import { type Master, MEMBERS_FILE } from '../protocol/members';
import { fact } from './node';

/** The masters, in the order of their slots. The list is read each time, because it changes while the agent runs. */
export function allMasters(): Master[] {
  return JSON.parse(readFileSync(MEMBERS_FILE, 'utf8')) as Master[];
}

export function isThisNode({ address }: Pick<Master, 'address'>): boolean {
  return address === fact('ADDRESS');
}

export function otherMasters(masters: readonly Master[] = allMasters()): Master[] {
  return masters.filter((master) => !isThisNode(master));
}

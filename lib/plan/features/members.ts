import { json } from '../../protocol/content';
import { masterSlots } from '../../protocol/conventions';
import { type Master, MEMBERS_FILE, MEMBERS_SET } from '../../protocol/members';
import type { Feature } from '../node-builder';

/** Tells the agent which masters there are. */
export const members: Feature = (node) => {
  const masters: Master[] = masterSlots(node.spec.masters.count);
  node.addFile(MEMBERS_FILE, json(masters), { live: MEMBERS_SET });
};

/** The list of masters. It is a live file, so that a change of their number makes no new revision for the others. */
import { PORTS } from './conventions';

export const MEMBERS_SET = 'members';
export const MEMBERS_FILE = '/etc/kubeseed/members.json';

export interface Master {
  /** The name of its slot, and of its etcd member. */
  readonly name: string;
  readonly address: string;
}

export const etcdClientUrl = (host: string) => `https://${host}:${PORTS.etcdClient}`;
export const etcdPeerUrl = (host: string) => `https://${host}:${PORTS.etcdPeer}`;

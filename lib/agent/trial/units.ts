/** Gets etcd, containerd and kubelet ready to start. Their `ExecStartPre=` is never run, since it acts on the node. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import type { AgentConfig } from '../../protocol/agent-config';
import { PATHS, PORTS } from '../../protocol/conventions';
import { Etcd, OWN_MEMBER } from '../etcd';
import { membersOf, writeEtcdSettings } from '../etcd-settings';
import { fact } from '../node';
import { accepts, get } from './probes';
import type { Launch } from './process';
import { commandOfUnit } from './unit-file';

const CONTAINERD_SOCKET = '/run/containerd/containerd.sock';

export function prepareUnit(name: string, { member, etcd }: AgentConfig): Launch {
  if (name === 'etcd' && member && etcd) {
    writeEtcdSettings({ state: 'new', members: membersOf([{ name: member.name, address: fact('ADDRESS') }]) });
    return { ...commandOf(name), probe: () => new Etcd(OWN_MEMBER, etcd).expectQuorum() };
  }
  if (name === 'containerd') return { ...commandOf(name), probe: () => accepts({ path: CONTAINERD_SOCKET }) };
  return { ...commandOf(name), probe: () => get(`http://127.0.0.1:${PORTS.kubeletHealth}/healthz`) };
}

function commandOf(name: string) {
  const unit = `${PATHS.units}/${name}.service`;
  const dropIns = existsSync(`${unit}.d`) ? readdirSync(`${unit}.d`).filter((file) => file.endsWith('.conf')) : [];
  const read = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
  return commandOfUnit([unit, ...dropIns.sort().map((file) => `${unit}.d/${file}`)].map(read), process.env, read);
}

/** The other masters, as this one finds them just now. */
import type { MasterConfig } from '../../protocol/agent-config';
import { PORTS } from '../../protocol/conventions';
import { kubernetes } from '../api';
import { Etcd, handOverLeadership, OWN_MEMBER } from '../etcd';

export interface Peer {
  readonly name: string;
  readonly address: string;
  readonly etcd: Etcd;
}

export function otherMasters({ member, etcd }: MasterConfig): Peer[] {
  return member.all
    .filter(({ name }) => name !== member.name)
    .map(({ name, clientUrl }) => ({ name, address: new URL(clientUrl).hostname, etcd: new Etcd(clientUrl, etcd) }));
}

export async function expectServing(config: MasterConfig, peer: Peer): Promise<Peer> {
  const server = `https://${peer.address}:${PORTS.apiServer}`;
  await Promise.all([peer.etcd.expectQuorum(), kubernetes({ ...config.api, server }, '/readyz')]).catch(
    (cause: unknown) => {
      throw new Error(`${peer.name} is not healthy`, { cause });
    },
  );
  return peer;
}

/** The first of these that serves. */
export async function firstServing(config: MasterConfig, peers: readonly Peer[]): Promise<Peer | undefined> {
  for (const peer of peers) if (await expectServing(config, peer).catch(() => undefined)) return peer;
  return undefined;
}

/** To a master that the rollout is done with, so that the leadership need not move again. */
export async function resignTo(config: MasterConfig, heirs: readonly string[]): Promise<void> {
  const [own, peers] = [new Etcd(OWN_MEMBER, config.etcd), otherMasters(config)];
  const handTo = (chosen: Peer[]) =>
    handOverLeadership(
      own,
      chosen.map(({ etcd }) => etcd),
    );
  // The second does nothing if the first has worked.
  await handTo(peers.filter(({ name }) => heirs.includes(name))).catch(() => undefined);
  await handTo(peers).catch((error: unknown) => console.log(`kubeseed: etcd keeps its leader: ${String(error)}`));
}

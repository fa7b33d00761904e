/** The other masters, as this node finds them just now. */
import type { ServerConfig } from '../../protocol/agent-config';
import { PORTS } from '../../protocol/conventions';
import { etcdClientUrl, type Master } from '../../protocol/members';
import { kubernetes } from '../api';
import { Etcd, handOverLeadership, OWN_MEMBER } from '../etcd';
import { otherMasters } from '../masters';

const etcdOf = ({ etcd }: ServerConfig, { address }: Master) => new Etcd(etcdClientUrl(address), etcd);

export async function expectServing(config: ServerConfig, peer: Master): Promise<Master> {
  const server = `https://${peer.address}:${PORTS.apiServer}`;
  await Promise.all([etcdOf(config, peer).expectQuorum(), kubernetes({ ...config.api, server }, '/readyz')]).catch(
    (cause: unknown) => {
      throw new Error(`${peer.name} is not healthy`, { cause });
    },
  );
  return peer;
}

/** The first of these that serves. */
export async function firstServing(config: ServerConfig, peers: readonly Master[]): Promise<Master | undefined> {
  for (const peer of peers) if (await expectServing(config, peer).catch(() => undefined)) return peer;
  return undefined;
}

/**
 * Hands etcd's leadership over. It prefers a master that the rollout is done with, so that the leadership need not move
 * again.
 */
export async function resignTo(config: ServerConfig, heirs: readonly string[]): Promise<void> {
  const [own, peers] = [new Etcd(OWN_MEMBER, config.etcd), otherMasters()];
  const handTo = (chosen: Master[]) =>
    handOverLeadership(
      own,
      chosen.map((peer) => etcdOf(config, peer)),
    );
  // The second call does nothing if the first has worked.
  await handTo(peers.filter(({ name }) => heirs.includes(name))).catch(() => undefined);
  await handTo(peers).catch((error: unknown) => console.log(`kubeseed: etcd keeps its leader: ${String(error)}`));
}

/**
 * While its API server restarts, a master passes new connections on to a peer. The load balancer's checks go the same
 * way, so it has nothing to notice, and there is no drain to wait for.
 */
import { describe } from '../../aws/errors';
import type { ServerConfig } from '../../protocol/agent-config';
import { PORTS } from '../../protocol/conventions';
import { otherMasters } from '../masters';
import { fact, run } from '../node';
import { leaveTargetGroups, leaving, returnToTargetGroups } from '../targets';
import { firstServing } from './peers';

const CHAIN = 'KUBESEED-HAND-OVER';

const iptables = (table: string, ...args: string[]) => run('iptables', '--wait', '--table', table, ...args);

export async function handOver(config: ServerConfig, heirs: readonly string[]): Promise<void> {
  // A connection that is passed on depends on both masters. If the peer has yet to restart, its own shutdown ends the
  // connection gently.
  const peers = otherMasters().toSorted((a, b) => Number(heirs.includes(a.name)) - Number(heirs.includes(b.name)));
  const peer = await firstServing(config, peers);
  if (!peer) return;
  try {
    await forwardTo(peer.address);
    console.log(`kubeseed: new connections go to ${peer.name}`);
  } catch (error) {
    console.log(`kubeseed: this master drains, since it cannot pass connections on: ${describe(error)}`);
    if (config.targets) await leaveTargetGroups(config.targets);
  }
}

export async function takeBack({ targets }: ServerConfig): Promise<void> {
  // This fails if there never was a hand-over, which is fine.
  await iptables('nat', '--flush', CHAIN).catch(() => undefined);
  if (targets && leaving()) await returnToTargetGroups(targets);
}

/**
 * Adds the firewall rules that pass new connections on to a peer. All but the last rule stay after the hand-over, for
 * the connections that are still passed on.
 */
async function forwardTo(peer: string): Promise<void> {
  const [own, port] = [fact('ADDRESS'), String(PORTS.apiServer)];
  const passedOn = ['-m', 'conntrack', '--ctstate', 'DNAT', '--ctorigdst', own, '--ctorigdstport', port];
  const ensure = (table: string, ...rule: string[]) =>
    iptables(table, '--check', ...rule).catch(() => iptables(table, '--insert', ...rule));

  await iptables('nat', '--list-rules', CHAIN).catch(() => iptables('nat', '--new-chain', CHAIN));
  await ensure('filter', 'FORWARD', ...passedOn, '-j', 'ACCEPT');
  await ensure('nat', 'POSTROUTING', ...passedOn, '-j', 'MASQUERADE');
  // Only SYN packets match, or an open connection that the kernel had not been tracking would be redirected too.
  await ensure('nat', 'PREROUTING', '-d', own, '-p', 'tcp', '--syn', '--dport', port, '-j', CHAIN);
  // The rule goes in front of any earlier one, so that there is no moment without a rule.
  await iptables('nat', '--insert', CHAIN, '-p', 'tcp', '-j', 'DNAT', '--to-destination', `${peer}:${port}`);
}

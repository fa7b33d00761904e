import type { ChildProcess } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run, stop } from '../processes';
import { LINK_LOCAL_RANGE, SERVICE_ADDRESS, SERVICE_ADDRESSES } from '../site';
import type { Tools } from '../tools';
import { GUEST_LINK, type Policy, ruleset } from './firewall';
import { startNameServer } from './name-server';

/** A device that leads nowhere. It holds the mocks' addresses, and takes what is sent to a guest that is not there. */
const DEVICE = 'vpc';

const batch = (commands: string[], ...prefix: string[]) =>
  run([...prefix, 'ip', '-batch', '-'], { input: commands.join('\n') });

/** The sealed namespace, as the router between the mocks and all guests. It has no default route and no link outside. */
export class Network {
  /** Stands in for DNS, both here and in the guests. */
  readonly hostsFile: string;
  /** Whether a guest needs a route in order to reach the mocks. */
  enforcesRoutes = true;

  private hosts = 1;
  private nameServer?: ChildProcess;
  private nft?: string[];
  private rules = '';
  private loading: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly folder: string,
    private readonly policies: () => Policy[],
  ) {
    this.hostsFile = join(folder, 'hosts');
  }

  async start({ nft, coreDns }: Tools): Promise<void> {
    writeFileSync(this.hostsFile, '127.0.0.1 localhost\n');
    for (const [name, address] of SERVICE_ADDRESSES) this.addNames(address, name);
    await run(['mount', '--bind', this.hostsFile, '/etc/hosts']);
    await batch([
      'link set lo up',
      `link add ${DEVICE} type bridge`,
      `address add ${SERVICE_ADDRESS}/24 dev ${DEVICE}`,
      `link set ${DEVICE} up`,
    ]);
    // Each network namespace has this setting to itself.
    writeFileSync('/proc/sys/net/ipv4/ip_forward', '1');
    this.nft = nft;
    await this.enforce();
    this.nameServer = await startNameServer(coreDns, this.hostsFile, this.folder);
  }

  async stop(): Promise<void> {
    this.nft = undefined;
    await this.loading;
    if (this.nameServer) await stop(this.nameServer);
    await run(['ip', 'link', 'delete', DEVICE]);
    await run(['umount', '/etc/hosts']);
  }

  /** Brings the firewall up to date with the policies. */
  async enforce(): Promise<void> {
    const loaded = this.loading.then(() => this.loadRules());
    // The caller gets the error, and the next change starts afresh.
    this.loading = loaded.catch(() => undefined);
    await loaded;
  }

  addNames(address: string, ...names: string[]): void {
    appendFileSync(this.hostsFile, names.map((name) => `${address} ${name}\n`).join(''));
  }

  /** Another address for a server on the router. */
  async addHost(name: string): Promise<string> {
    const address = SERVICE_ADDRESS.replace(/\d+$/, String(++this.hosts));
    await batch([`address add ${address}/24 dev ${DEVICE}`]);
    this.addNames(address, name);
    return address;
  }

  /** Gives the network namespace of a process its `eth0`, whose other end is the router. */
  async connect(pid: number, address: string, vpcCidr: string): Promise<void> {
    await this.enforce();
    const link = `${GUEST_LINK}${pid}`;
    await batch([
      `link add ${link} type veth peer name eth0 address ${macOf(address)} netns ${pid}`,
      `link set ${link} up`,
      `route replace ${vpcCidr} dev ${DEVICE}`,
      `route replace ${address} dev ${link} src ${SERVICE_ADDRESS}`,
    ]);
    const inside = [
      'link set lo up',
      `address add ${address}/32 dev eth0`,
      'link set eth0 up',
      `route add blackhole ${LINK_LOCAL_RANGE}`,
      `route add default via ${SERVICE_ADDRESS} dev eth0 onlink`,
    ];
    await batch(inside, 'nsenter', '--target', String(pid), '--net');
  }

  /** Without a route to it, a guest gets nothing, and what it sends fails the check of its source. */
  async disconnect(pid: number): Promise<void> {
    await batch([`route flush dev ${GUEST_LINK}${pid}`]);
  }

  private async loadRules(): Promise<void> {
    const rules = ruleset(this.policies().map((one) => (this.enforcesRoutes ? one : { ...one, routes: undefined })));
    if (!this.nft || rules === this.rules) return;
    const file = join(this.folder, 'firewall.nft');
    writeFileSync(file, rules);
    await run([...this.nft, '--file', file]);
    this.rules = rules;
  }
}

/** An address keeps its MAC from one instance to the next, as a network interface does. */
function macOf(address: string): string {
  return ['02', '00', ...address.split('.').map((octet) => Number(octet).toString(16).padStart(2, '0'))].join(':');
}

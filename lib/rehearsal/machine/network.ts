import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../processes';
import { SERVICE_ADDRESS, SERVICE_NAMES, SERVICE_RANGE } from '../site';

const BRIDGE = 'vpc';

const batch = (commands: string[], ...prefix: string[]) =>
  run([...prefix, 'ip', '-batch', '-'], { input: commands.join('\n') });

/** One bridge for the mocks and all guests. It has no default route and no link to anything else. */
export class Network {
  /** Stands in for DNS, both here and in the guests. */
  readonly hostsFile: string;
  private hosts = 1;

  constructor(folder: string) {
    this.hostsFile = join(folder, 'hosts');
  }

  async start(): Promise<void> {
    writeFileSync(this.hostsFile, '127.0.0.1 localhost\n');
    this.addNames(SERVICE_ADDRESS, ...SERVICE_NAMES);
    await run(['mount', '--bind', this.hostsFile, '/etc/hosts']);
    await batch([
      'link set lo up',
      // Without an address of its own, a bridge takes a port's, and changes it as guests come and go.
      `link add ${BRIDGE} address ${macOf(SERVICE_ADDRESS)} type bridge`,
      `address add ${SERVICE_ADDRESS}/24 dev ${BRIDGE}`,
      `link set ${BRIDGE} up`,
    ]);
  }

  async stop(): Promise<void> {
    await run(['ip', 'link', 'delete', BRIDGE]);
    await run(['umount', '/etc/hosts']);
  }

  addNames(address: string, ...names: string[]): void {
    appendFileSync(this.hostsFile, names.map((name) => `${address} ${name}\n`).join(''));
  }

  /** Another address for a server on this side of the bridge. */
  async addHost(name: string): Promise<string> {
    const address = SERVICE_ADDRESS.replace(/\d+$/, String(++this.hosts));
    await batch([`address add ${address}/24 dev ${BRIDGE}`]);
    this.addNames(address, name);
    return address;
  }

  /** Gives the network namespace of a process its `eth0`. */
  async connect(pid: number, address: string, vpcCidr: string): Promise<void> {
    const link = `guest${pid}`;
    await batch([
      `link add ${link} type veth peer name eth0 address ${macOf(address)} netns ${pid}`,
      `link set ${link} master ${BRIDGE} up`,
      `route replace ${vpcCidr} dev ${BRIDGE}`,
    ]);
    const inside = ['link set lo up', `address add ${address}/32 dev eth0`, 'link set eth0 up'];
    const routes = [vpcCidr, SERVICE_RANGE].map((range) => `route add ${range} dev eth0`);
    await batch([...inside, ...routes], 'nsenter', '--target', String(pid), '--net');
  }

  async disconnect(pid: number): Promise<void> {
    await batch([`link set guest${pid} nomaster`]);
  }
}

/** An address keeps its MAC from one instance to the next, as a network interface does. */
function macOf(address: string): string {
  return ['02', '00', ...address.split('.').map((octet) => Number(octet).toString(16).padStart(2, '0'))].join(':');
}

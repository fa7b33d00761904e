import type { ChildProcess } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { packagePath } from '../../spec/assets';
import { exited, run, start, until } from '../processes';
import { sealedWorkspace } from '../seal';
import { createCgroups } from './cgroups';
import { GUEST_ENVIRONMENT, type MachineImage } from './machine-image';
import type { Network } from './network';

export interface GuestSettings {
  /** Its disk and console log go here, and outlast a reboot. */
  readonly folder: string;
  readonly image: MachineImage;
  readonly network: Network;
  readonly address: string;
  readonly vpcCidr: string;
}

/** SIGRTMIN+4, on which systemd powers off. */
const POWER_OFF_SIGNAL = 38;
const PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** A whole Linux system, from systemd up, in namespaces of its own. */
export class Guest {
  /** When its systemd was last started, in milliseconds since 1970. */
  startedAt = NaN;

  private process?: ChildProcess;
  private pid?: number;
  private boots = 0;
  /** Block devices of this machine, by their path in the guest. */
  private readonly devices = new Map<string, string>();

  constructor(private readonly settings: GuestSettings) {}

  get address(): string {
    return this.settings.address;
  }

  get console(): string {
    const log = join(this.settings.folder, 'console.log');
    return existsSync(log) ? readFileSync(log, 'utf8') : '';
  }

  /** Where a path of the running guest is, seen from here. */
  path(inside: string): string {
    return `/proc/${this.init}/root${inside}`;
  }

  /** Runs a command in the environment that the guest's units have. */
  run(...command: string[]): Promise<string> {
    const environment = ['env', '-i', `PATH=${PATH}`, ...GUEST_ENVIRONMENT];
    return run(['nsenter', '--target', String(this.init), '--all', ...environment, ...command]);
  }

  async powerOn(): Promise<void> {
    const { folder, image, network, address, vpcCidr } = this.settings;
    const [pidFile, goFile] = [join(folder, 'pid'), join(folder, 'go')];
    mkdirSync(folder, { recursive: true });
    for (const file of [pidFile, goFile]) rmSync(file, { force: true });

    const env = {
      PATH,
      DISK: folder,
      LAYERS: image.join(':'),
      HOSTS: network.hostsFile,
      CGROUPS: createCgroups(sealedWorkspace(), `${basename(folder)}-${this.boots++}`).join(' '),
      LAUNCH: packagePath('assets', 'rehearsal', 'guest.sh'),
    };
    // systemd writes to a console only if it is a terminal, which script provides.
    this.process = start(
      ['script', '--quiet', '--command', 'exec bash "$LAUNCH"', '/dev/null'],
      join(folder, 'console.log'),
      { env },
    );

    const pid = await until('the guest to start', () => Number(readFileSync(pidFile, 'utf8')), 20).catch(
      (cause: unknown) => {
        throw new Error(`The guest did not start: ${this.console}`, { cause });
      },
    );
    this.pid = pid;
    await network.connect(pid, address, vpcCidr);
    for (const [path, device] of this.devices) await this.makeNode(join(folder, 'root', path), device);
    writeFileSync(goFile, '');
    this.startedAt = Date.now();
    await until('systemd', () => existsSync(this.path('/run/systemd/private')), 30);
  }

  /** Pulls the plug. */
  async powerOff(): Promise<void> {
    this.signal('SIGKILL');
    if (this.process) await exited(this.process);
    this.pid = undefined;
  }

  /** Shuts down as an operator or EC2 would. */
  async shutDown(): Promise<void> {
    this.signal(POWER_OFF_SIGNAL);
    if (this.process) await exited(this.process);
    this.pid = undefined;
  }

  /** Pulls the network cable. */
  disconnect(): Promise<void> {
    return this.settings.network.disconnect(this.init);
  }

  async attach(path: string, device: string): Promise<void> {
    this.devices.set(path, device);
    await this.makeNode(path, device);
  }

  /** A guest may be off already, or finish its shutdown just as its power is cut. */
  private signal(signal: NodeJS.Signals | number): void {
    try {
      if (this.pid && this.process?.exitCode === null) process.kill(this.pid, signal);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
  }

  private async makeNode(path: string, device: string): Promise<void> {
    const numbers = readFileSync(`/sys/block/${basename(device)}/dev`, 'utf8')
      .trim()
      .split(':');
    await this.run('mknod', path, 'b', ...numbers);
  }

  private get init(): number {
    if (!this.pid) throw new Error('The guest is off');
    return this.pid;
  }
}

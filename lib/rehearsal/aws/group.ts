import { setTimeout as sleep } from 'node:timers/promises';
import { type Ec2, type Instance, INTERFACE_IN_USE, type LaunchRequest } from './ec2';
import type { TemplateReference } from './launch-templates';
import { AwsError } from './protocol';

const RETRY_MS = 500;
/** How long a group retries a launch. Auto Scaling would go on for a day, but a rehearsal is better off failing. */
const LAUNCH_PATIENCE_MS = 300_000;

export interface GroupSettings {
  readonly launchTemplate: TemplateReference;
  readonly request: (launchTemplate: TemplateReference) => LaunchRequest;
  readonly tags: Readonly<Record<string, string>>;
  /** The hook that holds a terminating instance, and the one that holds a new one. */
  readonly hook?: Hook;
  readonly launchHook?: Hook;
}

interface Hook {
  readonly name: string;
  readonly seconds: number;
}

export interface Refresh {
  readonly started: Date;
  status: 'InProgress' | 'Cancelling' | 'Cancelled' | 'Failed' | 'Successful';
}

/** An Auto Scaling group. It acts when it is told to; it has no status checks of its own. */
export class Group {
  readonly instances: Instance[] = [];
  /** For each instance that the termination hook is holding, the function that releases it. */
  readonly held = new Map<string, () => void>();
  /** The same for the launch hook. The function takes whether the instance may enter service. */
  readonly pending = new Map<string, (continues: boolean) => void>();
  /** The newest first. */
  readonly refreshes: Refresh[] = [];
  private readonly admissions = new WeakMap<Instance, Promise<boolean>>();
  /** The launches that are under way, or that wait for a predecessor to go. */
  private readonly coming = new Set<Promise<Instance>>();
  private readonly retirements = new WeakMap<Instance, Promise<void>>();
  private isStopped = false;

  constructor(
    readonly name: string,
    public settings: GroupSettings,
    private readonly ec2: Ec2,
  ) {}

  get inService(): Instance[] {
    return this.instances.filter(({ terminating }) => !terminating);
  }

  /** How many instances the group will have once all that is under way is done. */
  get capacity(): number {
    return this.inService.length + this.coming.size;
  }

  /** Launches an instance, and tries again for as long as its network interface is in use. */
  launch(): Promise<Instance> {
    return this.expect(this.keepLaunching());
  }

  /** Whether an instance enters service, once its launch hook has ended. */
  async admitted(instance: Instance): Promise<boolean> {
    return (await this.admissions.get(instance)) ?? true;
  }

  /** Terminates an instance in the ordinary way: the lifecycle hook, then a shutdown. A second call joins the first. */
  retire(instance: Instance): Promise<void> {
    const retirement = this.retirements.get(instance) ?? this.holdAndShutDown(instance);
    this.retirements.set(instance, retirement);
    return retirement;
  }

  /** Retires an instance and then launches its successor, in the background. One that is already going is left to go. */
  renew(instance: Instance): void {
    if (instance.terminating) return;
    this.expect(this.retire(instance).then(() => this.keepLaunching())).catch((error: unknown) => {
      if (!this.isStopped) console.error(error);
    });
  }

  /** Retires an instance in the background. */
  dismiss(instance: Instance): void {
    this.retire(instance).catch((error: unknown) => {
      if (!this.isStopped) console.error(error);
    });
  }

  /** The oldest instance dies outright, and the group launches another, as it would after a failed status check. */
  replace(): Promise<Instance> {
    const old = this.instances.shift();
    return old ? this.expect(this.ec2.terminate(old).then(() => this.keepLaunching())) : this.launch();
  }

  /** The group launches nothing after this. */
  stop(): void {
    this.isStopped = true;
  }

  /** Retires every instance, including one that is being powered on. */
  async empty(): Promise<void> {
    this.stop();
    await Promise.allSettled(this.coming);
    await Promise.all([...this.instances].map((instance) => this.retire(instance)));
  }

  private expect(launch: Promise<Instance>): Promise<Instance> {
    this.coming.add(launch);
    return launch.finally(() => this.coming.delete(launch));
  }

  private async keepLaunching(): Promise<Instance> {
    const deadline = Date.now() + LAUNCH_PATIENCE_MS;
    while (!this.isStopped) {
      try {
        // The settings are read for each try, since the group may be updated between two.
        const instance = await this.ec2.launch(this.settings.request(this.settings.launchTemplate));
        this.instances.push(instance);
        this.admissions.set(instance, this.holdAtLaunch(instance));
        return instance;
      } catch (error) {
        const isInUse = error instanceof AwsError && error.code === INTERFACE_IN_USE;
        if (!isInUse || Date.now() > deadline) throw error;
      }
      await sleep(RETRY_MS);
    }
    throw new Error(`The group ${this.name} was stopped or deleted before it could launch`);
  }

  private async holdAtLaunch(instance: Instance): Promise<boolean> {
    const { launchHook } = this.settings;
    if (!launchHook) return true;
    const continues = await Promise.race([
      new Promise<boolean>((complete) => this.pending.set(instance.id, complete)),
      sleep(launchHook.seconds * 1000, false, { ref: false }),
    ]);
    this.pending.delete(instance.id);
    if (!continues) this.dismiss(instance);
    return continues;
  }

  private async holdAndShutDown(instance: Instance): Promise<void> {
    const { hook } = this.settings;
    instance.terminating = true;
    if (hook) {
      await Promise.race([
        new Promise<void>((release) => this.held.set(instance.id, release)),
        sleep(hook.seconds * 1000, undefined, { ref: false }),
      ]);
      this.held.delete(instance.id);
    }
    await this.ec2.shutDown(instance);
    if (this.instances.includes(instance)) this.instances.splice(this.instances.indexOf(instance), 1);
  }
}

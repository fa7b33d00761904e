import { posix } from 'node:path';
import { formatFlag } from '../plan/flags';
import type { NodePlan, PlannedFile, PlannedFlag } from '../plan/model';
import { type Need, needsOf } from '../plan/needs';
import { documentOf } from '../protocol/content';
import { isManifest, isWithin, PATHS } from '../protocol/conventions';
import { closestTo, type Findings, type Key } from '../spec/findings';
import { type Container, type Pod, readPod } from './pod-view';
import { isOnEveryNode } from './system-paths';

export const WAY_OUT = 'Add it under files, or list it in providedPaths if the image has it.';

/** A program on a node, with all that its flags lead it to open. */
export interface Consumer {
  readonly name: string;
  readonly flags: readonly PlannedFlag[];
  readonly needs: readonly Need[];
  /** Absent for a systemd service. */
  readonly container?: Container;
  /** Its manifest or unit. */
  readonly file: PlannedFile;
  /** Whether it is one of our components, whose flags we understand. */
  readonly isOurs: boolean;
}

/** A finished plan, read back the way the node will read it. */
export class NodeView {
  readonly pods: Pod[];
  readonly consumers: Consumer[];
  private readonly files = new Map<string, PlannedFile>();
  /** Each folder that a seeded file is below, with one such file. */
  private readonly folders = new Map<string, PlannedFile>();

  constructor(
    readonly plan: NodePlan,
    private readonly providedPaths: readonly string[],
    readonly findings: Findings,
    /** The minor version of Kubernetes. Unknown, it is taken to be the newest. */
    readonly minor = Infinity,
  ) {
    for (const file of plan.files) {
      if (!this.files.has(file.path)) this.files.set(file.path, file);
      for (let up = posix.dirname(file.path); !this.folders.has(up); up = posix.dirname(up)) this.folders.set(up, file);
    }
    this.pods = plan.files.flatMap((file) => (isManifest(file.path) && readPod(file, documentOf(file.content))) || []);
    this.consumers = [...this.services(), ...this.pods.flatMap((pod) => this.containersOf(pod))];
  }

  fileAt(path: string): PlannedFile | undefined {
    return this.files.get(path);
  }

  /** Some seeded file below a folder. */
  fileBelow(folder: string): PlannedFile | undefined {
    return this.folders.get(folder);
  }

  /** Whether the image or a unit is known, or declared, to provide a path. */
  isProvided(path: string): boolean {
    const declared = this.providedPaths.some((one) => isWithin(path, one) || isWithin(one, path));
    return declared || isOnEveryNode(path) || (this.hasEtcd && isWithin(path, PATHS.etcdVolume));
  }

  /** A sentence naming the seeded file that was probably meant: one of the user's for choice, or one of that name. */
  closestFile(path: string): string {
    const all = [...this.files.keys()];
    const theirs = this.plan.files.filter(({ origin }) => origin.key[0] === 'files').map((file) => file.path);
    const namesakes = all.filter((one) => posix.basename(one) === posix.basename(path));
    const neighbours = all
      .filter((one) => posix.dirname(one) === posix.dirname(path))
      .map((one) => posix.basename(one));
    return (
      closestTo(posix.basename(path), neighbours, `${posix.dirname(path)}/`) ||
      closestTo(path, theirs) ||
      (namesakes[0] ? ` Closest: ${namesakes[0]}.` : '')
    );
  }

  private get hasEtcd(): boolean {
    return this.plan.programs.some(({ name }) => name === 'etcd');
  }

  private services(): Consumer[] {
    return this.plan.programs.flatMap(({ name, flags, file: path }) => {
      const file = this.fileAt(path);
      return file && !isManifest(path)
        ? { name, flags, file, isOurs: true, needs: needsOf(flags, (one) => this.fileAt(one)) }
        : [];
    });
  }

  private containersOf({ file, containers }: Pod): Consumer[] {
    const program = this.plan.programs.find((one) => this.fileAt(one.file) === file);
    const keys = new Map(program?.flags.map((flag) => [formatFlag(flag), flag.key]));
    return containers.map((container) => {
      // The flags are read from the manifest; the plan only adds which option each came from.
      const flags = container.flags.map((flag) => ({ ...flag, key: keys.get(formatFlag(flag)) }));
      const needs = needsOf(flags, (path) => this.fileAt(container.hostPathOf(path) ?? ''));
      return { name: container.name, flags, needs, container, file, isOurs: program !== undefined };
    });
  }
}

/** The option to point at when something is wrong with a need. */
export function keyOf({ via, flag }: Need, consumer: Consumer): Key {
  return via?.origin.key.length ? via.origin.key : (flag.key ?? consumer.file.origin.key);
}

/** `kube-apiserver --audit-policy-file`, or the file and field that name a path on its behalf. */
export function describeNeed({ via, flag, field }: Need, { name }: Consumer): string {
  const origin = `${name} --${flag.name}`;
  return via ? `${via.path} (${field.replace(/.*\./, '')}, read by ${origin})` : origin;
}

/**
 * For your own tests: what a node will get, with nothing booted or deployed.
 * @module cdk-kubeseed/testing
 */
import { Stage } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import { SeedAsset } from '../constructs/seed-asset';
import { withAddonListing } from '../plan/addons/listing';
import type { NodePlan } from '../plan/model';
import { isSecret, preview } from '../protocol/content';
import { closestTo } from '../spec/findings';

export interface NodeFile {
  readonly path: string;
  /**
   * As UTF-8. A CDK token of yours stands as you gave it. What only the deploy knows, such as a key, an address or a
   * download, stands as `<kubeseed:…>`.
   */
  readonly content: string;
  /** Four octal digits, such as `0644`. */
  readonly mode: string;
  /** As `uid:gid`. */
  readonly owner: string;
  /** Whether it holds a key or a secret that the deploy puts in. */
  readonly secret: boolean;
}

/** The files and flags of one kind of node. */
export class NodeContents {
  /** The contents of a `ControlPlane`'s masters, a `WorkerGroup` or a `NodeSeed`. A `NodeSeed`'s app is synthesized. */
  static of(construct: IConstruct): NodeContents {
    // A NodeSeed is complete only at synth.
    if (seedsOf(construct).length === 0) Stage.of(construct)?.synth();
    const [seed, another] = seedsOf(construct).filter(({ props }) => props.plan.kind !== 'apiServers');
    if (!seed || another) throw new Error(`${construct.node.path} is not a ControlPlane, WorkerGroup or NodeSeed.`);
    return new NodeContents(seed);
  }

  /** The contents of a `ControlPlane`'s API-server-only nodes. */
  static ofApiServers(controlPlane: IConstruct): NodeContents {
    const seed = seedsOf(controlPlane).find(({ props }) => props.plan.kind === 'apiServers');
    if (!seed) throw new Error(`${controlPlane.node.path} has no apiServers.`);
    return new NodeContents(seed);
  }

  /** The path of every file, in order. */
  readonly paths: string[];

  private readonly plan: NodePlan;

  private constructor(private readonly seed: SeedAsset) {
    this.plan = { ...seed.props.plan, files: withAddonListing(seed.props.plan) };
    this.paths = this.plan.files.map(({ path }) => path).sort();
  }

  /** The file at a path. It throws if the node gets no such file. */
  file(path: string): NodeFile {
    const file = this.plan.files.find((one) => one.path === path);
    if (!file) throw new Error(`The node gets no ${path}.${closestTo(path, this.paths)}`);
    const { mode, uid, gid, content } = file;
    const text = preview(content, (one) => this.seed.props.tokens.restore(one)).toString();
    return { path, content: text, mode, owner: `${uid}:${gid}`, secret: isSecret(content) };
  }

  /**
   * The flags of `kube-apiserver`, `etcd`, `kubelet` or another of our programs, by name without dashes. The values of
   * a repeated flag are joined by commas.
   */
  flags(program: string): { [name: string]: string } {
    const found = this.plan.programs.find(({ name }) => name === program);
    if (!found)
      throw new Error(`The node runs no ${program}, only ${this.plan.programs.map(({ name }) => name).join(', ')}.`);
    const flags = new Map<string, string>();
    for (const { name, value } of found.flags) flags.set(name, flags.has(name) ? `${flags.get(name)},${value}` : value);
    return this.seed.props.tokens.restore(Object.fromEntries(flags));
  }
}

function seedsOf(construct: IConstruct): SeedAsset[] {
  return construct.node.findAll().filter((child) => child instanceof SeedAsset);
}

import type { AgentConfig } from '../protocol/agent-config';
import { type LeafFiles } from '../protocol/agent-config';
import { text, UNREADABLE, usersYaml } from '../protocol/content';
import { type NodeKind, PATHS } from '../protocol/conventions';
import { workersAuthority } from '../protocol/generations';
import { AUTHORITY_KEYS, KEY_FILES, KEYS_SET } from '../protocol/key-files';
import type { Leaf } from '../protocol/seed';
import { type ClusterSpec, hasOwnRole, type MachineSpec, type WorkerSpec } from '../spec/cluster-spec';
import type { Findings, Key } from '../spec/findings';
import type { LocalFiles } from '../spec/local-files';
import { placeholder, type PlaceholderKind } from '../spec/placeholders';
import type { AwsNeeds } from './aws-needs';
import type { Program } from './program';
import { wanted } from './rotation';
import { SeedBuilder } from './seed-builder';
import type { StaticPod } from './static-pod';

export type Authority = keyof typeof AUTHORITY_KEYS;

/** A component or feature: one function that adds its files, flags and mounts to a node. */
export type Feature = (node: NodeBuilder) => void;

export interface NodeIdentity {
  readonly kind: NodeKind;
  /** The kind of node, or a worker group's name. */
  readonly name: string;
  /** The cluster as these nodes see it: a worker group has its own version. */
  readonly spec: ClusterSpec;
  readonly machine: MachineSpec;
  readonly workers?: OwnOptions;
}

/** A worker group's options, and their key. */
export interface OwnOptions {
  readonly options: WorkerSpec;
  readonly key: Key;
}

/** The seed of one of a cluster's own nodes. */
export class NodeBuilder extends SeedBuilder {
  /** Kubernetes objects that the masters apply once the API answers. */
  readonly objects: object[] = [];
  readonly aws: AwsNeeds = { statements: [], podRoles: [], openings: [] };
  /** The agent's configuration. Each feature adds what the agent has to do for it. */
  readonly agent: Partial<AgentConfig> = {};
  /** Variables for every pod and unit, the user's too. */
  readonly environment: Record<string, string> = {};

  private readonly authorities = new Set<Authority>();

  override readonly kind: NodeKind;
  readonly spec: ClusterSpec;
  readonly machine: MachineSpec;
  readonly workers?: OwnOptions;

  constructor(
    { kind, name, spec, machine, workers }: NodeIdentity,
    /** The names that the `nodes` option of a file or unit may have. */
    readonly choices: readonly string[],
    findings: Findings,
    local: LocalFiles,
  ) {
    super(kind, name, findings, local.forNode());
    this.kind = kind;
    this.spec = spec;
    this.machine = machine;
    this.workers = workers;
  }

  /** The option that these nodes have their version of Kubernetes from. */
  get versionKey(): Key {
    return [...(this.workers?.options.kubernetesVersion ? this.workers.key : []), 'kubernetesVersion'];
  }

  /**
   * The group's name, if these are workers with an IAM role of their own. Such a group also has its own folders in the
   * store.
   */
  get group(): string | undefined {
    return this.workers && hasOwnRole(this.workers.options) ? this.name : undefined;
  }

  get isMaster(): boolean {
    return this.kind === 'masters';
  }

  get apiServer(): StaticPod {
    return this.required(this.pods, 'kube-apiserver');
  }

  get kubelet(): Program {
    return this.required(this.programs, 'kubelet');
  }

  /** The path of an authority's trusted certificates. The file is added to the seed when it is first asked for. */
  authority(name: Authority): string {
    const path = KEY_FILES[AUTHORITY_KEYS[name]].trusted;
    if (this.authorities.has(name)) return path;
    this.authorities.add(name);
    // A rotation changes the keys of a running server, and replaces a worker.
    if (this.kind !== 'workers') return this.addKey(path, 'authority-certificate', name);
    const generations = workersAuthority(wanted(this.spec, 'clusterCa'));
    return this.addFile(path, text(placeholder('authority-certificate', generations)));
  }

  /** Adds a file that a rotation replaces. */
  addKey(path: string, kind: PlaceholderKind, name: string): string {
    return this.addFile(path, text(placeholder(kind, name)), { live: KEYS_SET });
  }

  /** Adds `NAME.crt` and `NAME.key` below the PKI folder. */
  certificate(name: string, leaf: Leaf & { authority: Authority }, options?: { chain: boolean }): LeafFiles {
    const paths = { certificate: `${PATHS.pki}/${name}.crt`, key: `${PATHS.pki}/${name}.key` };
    return this.addLeaf(name, paths, { lifetimeSeconds: this.spec.seconds.certificateLifetime, ...leaf }, options);
  }

  /** Seeds a YAML file of the user's, as UTF-8 with plain line ends. A `strict` reader exits on a repeated key. */
  addDocument(path: string, name: string, key: Key, reading?: 'strict'): string {
    const source = this.local.yaml(name, key, reading);
    return this.addFile(path, source ? usersYaml(source) : UNREADABLE, { key });
  }

  /** Adds `kubeseed-JOB.service`, which runs one of the agent's commands. */
  addAgentService(job: string, { atStop = false } = {}): void {
    this.addService({ name: `kubeseed-${job}`, command: `${PATHS.agentRuntime} ${PATHS.agentScript} ${job}`, atStop });
  }

  /** One of our images, from the user's registry if there is one. */
  image(upstream: string): string {
    const registry = this.spec.artifacts.imageRegistry?.replace(/\/$/, '');
    return registry ? registry + upstream.slice(upstream.indexOf('/')) : upstream;
  }

  private required<T extends Program>(programs: T[], name: string): T {
    const program = programs.find((one) => one.name === name);
    if (!program) throw new Error(`${this.owner} is planned before ${name}`);
    return program;
  }
}

import type { LeafFiles } from '../protocol/agent-config';
import { text } from '../protocol/content';
import type { Content, Leaf } from '../protocol/seed';
import { PROTOCOL } from '../protocol/version';
import { type Findings, formatKey, type Key } from '../spec/findings';
import type { LocalFiles } from '../spec/local-files';
import { placeholder } from '../spec/placeholders';
import type { Addon, IamMapping, NodePlan, PlannedFile, PlannedProgram } from './model';
import type { Program } from './program';
import { Service, type ServiceDefinition } from './service';
import { type PodDefinition, StaticPod } from './static-pod';

export interface FileSettings {
  /** @default 0600 */
  readonly mode?: string;
  readonly uid?: number;
  readonly gid?: number;
  readonly live?: string;
  /** The option that the file comes from, if it is the user's. */
  readonly key?: Key;
}

/**
 * Collects what one kind of node gets. Adding a file returns its path, so that a flag can only name a file that was
 * added.
 */
export class SeedBuilder {
  /** The feature that is adding to the plan just now. */
  owner = 'the seed';

  readonly files: PlannedFile[] = [];
  readonly programs: Program[] = [];
  readonly mappings: IamMapping[] = [];
  /** What the masters apply once a deploy asks them to. No boot waits for these. */
  readonly addons: Addon[] = [];
  private readonly planned: PlannedProgram[] = [];
  private readonly leaves: Record<string, Leaf> = {};
  private readonly units: string[] = [];

  constructor(
    readonly kind: string,
    readonly name: string,
    readonly findings: Findings,
    readonly local: LocalFiles,
  ) {}

  get pods(): StaticPod[] {
    return this.programs.filter((program) => program instanceof StaticPod);
  }

  addFile(path: string, content: Content, { mode = '0600', uid = 0, gid = 0, live, key }: FileSettings = {}): string {
    const origin = key ? { label: formatKey(key), key } : { label: this.owner, key: [] };
    this.files.push({ path, content, mode, uid, gid, live, origin });
    return path;
  }

  /** Adds a certificate and its key as live files. `chain` appends the authority's certificate. */
  addLeaf(name: string, paths: LeafFiles, leaf: Leaf, { chain = false, uid = 0 } = {}): LeafFiles {
    this.leaves[name] = leaf;
    const settings = { live: 'certificates', uid, gid: uid };
    const root = chain ? placeholder('authority-certificate', leaf.authority) : '';
    this.addFile(paths.certificate, text(placeholder('leaf-certificate', name) + root), settings);
    this.addFile(paths.key, text(placeholder('leaf-key', name)), settings);
    return paths;
  }

  addPod(definition: PodDefinition): StaticPod {
    return this.addProgram(new StaticPod(this, definition));
  }

  addService(definition: ServiceDefinition): Service {
    return this.addProgram(new Service(this, definition));
  }

  /** Has the seeder start a unit once everything is installed. */
  start(unit: string): void {
    this.units.push(unit);
  }

  /** Turns each program into its manifest or unit. It comes after every feature that adds a flag or a file. */
  renderPrograms(): void {
    const byPath = new Map(this.files.map((file) => [file.path, file]));
    for (const program of this.programs) {
      const flags = program.flags.resolve();
      const content = program.render(flags, (path) => byPath.get(path));
      const origin = { label: program.name, key: program.key };
      this.files.push({ path: program.path, content, mode: '0600', uid: 0, gid: 0, origin });
      this.planned.push({ name: program.name, file: program.path, flags });
    }
  }

  toPlan(): NodePlan {
    const { kind, name, files, leaves, units, mappings, addons, planned: programs } = this;
    return { kind, protocol: PROTOCOL, name, files, leaves, units, programs, mappings, addons };
  }

  private addProgram<T extends Program>(program: T): T {
    this.programs.push(program);
    return program;
  }
}

import type { Content } from '../protocol/seed';
import type { Key } from '../spec/findings';
import type { ProgramOptions } from '../spec/options';
import { type FlagContext, Flags } from './flags';
import type { PlannedFile, PlannedFlag } from './model';

/** A component while it is planned. Features add to it, and at the end it becomes one file. */
export abstract class Program<Options extends ProgramOptions = ProgramOptions> {
  readonly flags: Flags;
  readonly env: Record<string, string> = {};

  constructor(
    context: FlagContext,
    readonly name: string,
    /** The user's options for it, and their key. */
    readonly options: Options | undefined,
    readonly key: Key,
  ) {
    this.flags = new Flags(name, context).accept(options?.flags, [...key, 'flags']);
  }

  abstract get path(): string;

  abstract render(flags: readonly PlannedFlag[], fileAt: (path: string) => PlannedFile | undefined): Content;

  /** Ours and the user's, sorted by name. */
  protected get environment(): [string, string][] {
    return Object.entries({ ...this.env, ...this.options?.env }).sort(([a], [b]) => (a < b ? -1 : 1));
  }
}

/** The formats of the files in `assets/releases/`. `npm run tables` writes all but the changes. */
import type { Shape } from '../shapes';

export type FlagType =
  'bool' | 'int' | 'int32' | 'uint' | 'float' | 'duration' | 'quantity' | 'ip' | 'port-range' | 'switches' | 'text';

export interface ProgramFlags {
  readonly flags: Record<string, FlagType>;
  readonly defaults: Record<string, string>;
  readonly removed: string[];
}

/** Of a gate that was only read about, the default and the stage are not known. */
export interface Gate {
  readonly on?: boolean;
  readonly stage?: 'ALPHA' | 'BETA';
  readonly locked?: true;
}

/** `names.json`: the words that a release's programs know. */
export interface Names {
  readonly programs: Partial<Record<string, ProgramFlags>>;
  readonly ciphers?: string[];
  readonly gates?: Record<string, Gate>;
  readonly removedGates?: string[];
  readonly plugins?: string[];
  readonly removedPlugins?: string[];
  /** The controller manager's controllers, their earlier names included. */
  readonly controllers?: string[];
  /** The scheduler's plugins, each with the extension points that it serves. */
  readonly schedulerPlugins?: Record<string, string[]>;
  /** What `--runtime-config` may name: the API versions that are served, and many that no longer are. */
  readonly registeredApis?: string[];
}

/** `configurations.json` and `objects.json`. A shape that is the text `#NAME` stands for that definition. */
export interface Shapes {
  /** The name of each kind's definition, by `apiVersion` and kind. */
  readonly kinds: Record<string, Record<string, string>>;
  readonly definitions: Record<string, Shape>;
}

export interface ObjectShapes extends Shapes {
  /** As `apiVersion kind`: what is served only once `--runtime-config`, and perhaps a gate, turns it on. */
  readonly offByDefault: string[];
}

/** `bounds.json`: for each program, the numbers and durations with which it exits unless they have that sign. */
export type Bounds = Partial<Record<string, Record<string, 'positive' | 'not negative'>>>;

export interface Change {
  readonly added?: string[];
  readonly removed?: string[];
}

/** `changes.json`: how a release that we could not run differs from the one before it. */
export interface Changes {
  readonly flags?: Partial<Record<string, { added?: Record<string, FlagType>; removed?: string[] }>>;
  readonly gates?: Change & { readonly locked?: Record<string, boolean> };
  readonly plugins?: Change;
  readonly kubeletFields?: Record<string, Shape>;
}

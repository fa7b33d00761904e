/** The `cluster.yaml` and the side files that an import is putting together. */
import { posix } from 'node:path';
import { isMapping, type Mapping } from '../../../spec/data';
import type { Setting } from './setting';

/** One mapping of the cluster file, such as its root or a worker group. */
export class Section {
  constructor(
    readonly options: Mapping = {},
    /** How its keys are named in the report. */
    private readonly prefix = '',
  ) {}

  keyOf(path: string): string {
    return this.prefix + path;
  }

  get(path: string): unknown {
    return path.split('.').reduce<unknown>((value, name) => (isMapping(value) ? value[name] : undefined), this.options);
  }

  /** Sets the option at a dotted path, and accounts for the settings that it comes from. */
  set(path: string, value: unknown, ...sources: Setting[]): void {
    const names = path.split('.');
    const last = names.pop() ?? path;
    const parent = names.reduce((mapping, name) => (mapping[name] ??= {}) as Mapping, this.options);
    parent[last] = value;
    for (const source of sources) source.carry(this.keyOf(path));
  }

  /** Sets one entry of a mapping. Its name may hold dots. */
  setEntry(path: string, name: string, value: unknown, ...sources: Setting[]): void {
    this.set(path, { ...(this.get(path) as Mapping | undefined), [name]: value }, ...sources);
  }

  /** Adds an item to a list, unless the list has it. */
  add(path: string, item: unknown, ...sources: Setting[]): void {
    const items = (this.get(path) ?? []) as unknown[];
    this.set(path, items.includes(item) ? items : [...items, item], ...sources);
  }

  /** Carries a setting over as it is. One that lacks the type is left for the report. */
  copy(source: Setting, path: string, type: 'text' | 'integer' | 'boolean' = 'text'): void {
    if (source[type] !== undefined) this.set(path, source[type], source);
  }

  copyList(source: Setting, path: string): void {
    for (const item of source.items) if (item.text !== undefined) this.add(path, item.text, item);
  }
}

export class Draft extends Section {
  /** By their paths, which are relative to `cluster.yaml`. */
  readonly sideFiles = new Map<string, Buffer>();

  /** Gives back the file's path. It is named after `name`, which may be any text. */
  addSideFile(folder: string, name: string, content: string | Buffer): string {
    const plain =
      posix
        .basename(name)
        .replace(/[^\w.@-]+/g, '-')
        .replace(/^\.*/, '')
        .slice(-100) || 'file';
    // Some file systems do not tell cases apart.
    const taken = [...this.sideFiles.keys()].map((path) => path.toLowerCase());
    let path = `${folder}/${plain}`;
    for (let number = 2; taken.includes(path.toLowerCase()); number++) path = `${folder}/${number}-${plain}`;
    this.sideFiles.set(path, Buffer.from(content));
    return path;
  }
}

import { formatBytes, LIMITS } from '../limits';
import { tooDeep, YamlError } from './faults';

interface Size {
  values: number;
  characters: number;
}

/** Aliases share their anchor's value, so a bomb costs nothing here. It is refused by the size that it would reach. */
export class Anchors {
  /** An anchor has no entry while its own value is being read. */
  private readonly named = new Map<string, (Size & { value: unknown }) | undefined>();
  private readonly read: Size = { values: 0, characters: 0 };
  private readonly repeated: Size = { values: 0, characters: 0 };
  private depth = 0;

  /** Each document has its own anchors, and all share the limits. */
  forget(): void {
    this.named.clear();
  }

  has(name: string): boolean {
    return this.named.has(name);
  }

  /** Reads one node, which has so many characters of its own, and keeps its value if it has an anchor. */
  record(name: string | undefined, length: number, read: () => unknown): unknown {
    const { values, characters } = this.read;
    if (name) this.named.set(name, undefined);
    // A merge takes two levels of the text, and none of the data.
    if (++this.depth > 3 * LIMITS.yamlDepth) throw tooDeep();
    const value = read();
    this.depth--;
    add(this.read, { values: 1, characters: length });
    if (name && !this.named.get(name))
      this.named.set(name, { value, values: this.read.values - values, characters: this.read.characters - characters });
    return value;
  }

  repeat(name: string): unknown {
    const anchor = this.named.get(name);
    if (!anchor) throw tooDeep();
    add(this.read, anchor);
    add(this.repeated, anchor);
    if (this.repeated.values > LIMITS.aliasValues) throw tooLarge(`${LIMITS.aliasValues} values`);
    if (this.repeated.characters > LIMITS.aliasBytes) throw tooLarge(formatBytes(LIMITS.aliasBytes));
    return anchor.value;
  }
}

function add(total: Size, { values, characters }: Size): void {
  total.values += values;
  total.characters += characters;
}

function tooLarge(limit: string): YamlError {
  return new YamlError(`has aliases that expand to more than ${limit}. Use fewer.`, '1:1', 'limit-exceeded');
}

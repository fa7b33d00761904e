import { readdirSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join, posix } from 'node:path';
import type { Findings, Key } from './findings';
import { formatBytes, LIMITS } from './limits';
import { decodeText } from './text';
import { droppedParts, type ParsedYaml, parseYaml, YamlError } from './yaml';

const CAUSES: Partial<Record<string, string>> = {
  ENOENT: 'it does not exist. Check the name; in cluster.yaml, names are relative to that file',
  EACCES: 'permission is denied',
};

/** How the CDK spells a token in a string, in a list and as a number. */
const CDK_TOKEN = /[$#]\{Token\[[\w:.-]+\.\d+\]\}|-1\.888154589\d{4,}e\+289/;

/**
 * How to read a YAML file. `strict` is for a program that exits on a duplicate key. `literal` is for cluster.yaml,
 * which is strict too, and whose scalars keep their spelling.
 */
type Reading = 'lenient' | 'strict' | 'literal';

export type YamlSource = ParsedYaml & { readonly text: string };

/** Reads the files that the options name. What cannot be read is reported, and comes back as undefined. */
export class LocalFiles {
  /** The option that used each file last. */
  private readonly users = new Map<string, Key>();
  private readonly repeated = { repeatedBytes: 0, repeatedTextBytes: 0 };

  constructor(
    private readonly directory: string,
    private readonly findings: Findings,
    private readonly cache = { files: new Map<string, Buffer>(), bytes: 0 },
  ) {}

  /** The same files for another kind of node, which may use them all again. */
  forNode(): LocalFiles {
    return new LocalFiles(this.directory, this.findings, this.cache);
  }

  bytes(name: string, key: Key): Buffer | undefined {
    return this.use(name, key, LIMITS.fileBytes, 'repeatedBytes');
  }

  text(name: string, key: Key): string | undefined {
    const bytes = this.use(name, key, LIMITS.yamlBytes, 'repeatedTextBytes');
    const text = bytes && decodeText(bytes);
    if (bytes && text === undefined) {
      this.findings.report('source-unreadable', key, `${name} is neither UTF-8 nor UTF-16 text. Save it as UTF-8.`);
    }
    return text;
  }

  yaml(name: string, key: Key, reading: Reading = 'lenient'): YamlSource | undefined {
    const text = this.text(name, key);
    if (text === undefined) return undefined;
    try {
      const parsed = parseYaml(text, reading === 'literal' ? reading : 'kubernetes');
      refuseDropped(parsed, reading);
      for (const { message, position } of droppedParts(parsed.remarks))
        this.findings.report('input-ignored', key, `${name} ${message}.`, `${this.locate(name)}:${position}`);
      return { ...parsed, text };
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      this.findings.report(error.code, key, `${name} ${error.message}`, `${this.locate(name)}:${error.position}`);
      return undefined;
    }
  }

  /** The files at a name, relative to it: `['']` for a plain file. */
  list(name: string, key: Key): string[] {
    const root = this.locate(name);
    const found: string[] = [];
    const visit = (relative: string, depth: number): boolean => {
      if (depth > LIMITS.folderDepth) return false;
      if (!statSync(join(root, relative)).isDirectory()) return found.push(relative) <= LIMITS.files;
      const children = readdirSync(join(root, relative)).sort();
      return children.every((child) => visit(posix.join(relative, child), depth + 1));
    };

    const withinLimits = this.attempt(root, key, () => visit('', 0));
    if (withinLimits === false) {
      const limits = `${LIMITS.files} files or ${LIMITS.folderDepth} levels`;
      this.findings.report('limit-exceeded', key, `${name} has more than ${limits}. Name a smaller folder.`);
    } else if (withinLimits && found.length === 0) {
      this.findings.report('source-unreadable', key, `The folder ${name} holds no file. Fill it, or drop the entry.`);
    }
    return withinLimits ? found : [];
  }

  private use(name: string, key: Key, limit: number, budget: keyof typeof this.repeated): Buffer | undefined {
    const path = this.locate(name);
    const bytes = this.cache.files.get(path) ?? this.attempt(path, key, () => this.read(path, key, limit));
    const isRepeat = this.users.has(path) && String(this.users.get(path)) !== String(key);
    this.users.set(path, key);
    if (!bytes || !isRepeat || (this.repeated[budget] += bytes.length) <= LIMITS[budget]) return bytes;

    const cause = `${name} is used so often that a node would get more than ${formatBytes(LIMITS[budget])} in copies`;
    this.findings.report('limit-exceeded', key.slice(0, 1), `${cause}. Use it once, or deliver it with s3Uri.`);
    return undefined;
  }

  private read(path: string, key: Key, limit: number): Buffer | undefined {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a plain file');
    if (stats.size > limit || this.cache.bytes + stats.size > LIMITS.totalBytes) {
      const cause =
        stats.size > limit
          ? `${path} is larger than ${formatBytes(limit)}`
          : `The local files add up to more than ${formatBytes(LIMITS.totalBytes)}`;
      this.findings.report('limit-exceeded', key, `${cause}. Deliver large files with s3Uri.`);
      return undefined;
    }
    const bytes = readFileSync(path);
    this.cache.bytes += bytes.length;
    this.cache.files.set(path, bytes);
    this.refuseTokens(bytes, path, key);
    return bytes;
  }

  /**
   * Refuses a file that holds a CDK token. The token's number belongs to the synth that wrote the file, and would mean
   * something else in this one.
   */
  private refuseTokens(bytes: Buffer, path: string, key: Key): void {
    const text = bytes.includes(0) ? '' : bytes.toString('latin1');
    const found = CDK_TOKEN.exec(text);
    if (!found) return;
    const line = text.slice(0, found.index).split('\n').length;
    const wayOut = 'Write the value itself, or give the text as the content of a file or unit, where tokens work';
    const message = `${path} holds the CDK token ${found[0]}, which is not filled in inside a local file. ${wayOut}.`;
    this.findings.report('value-invalid', key, message, `${path}:${line}:1`);
  }

  private attempt<T>(path: string, key: Key, action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      const { code = '', message, path: failed = path } = error as NodeJS.ErrnoException;
      this.findings.report('source-unreadable', key, `Cannot read ${failed}: ${CAUSES[code] ?? message}.`);
      return undefined;
    }
  }

  private locate(name: string): string {
    return isAbsolute(name) ? name : join(this.directory, name);
  }
}

function refuseDropped({ remarks }: ParsedYaml, reading: Reading): void {
  for (const { kind, message, position } of remarks) {
    if (kind === 'repeated-key' && reading !== 'lenient')
      throw new YamlError(`${message}. Keep one, or merge the two.`, position);
    // Without its tag, `!Ref Topic` is the word Topic, which nobody means.
    if (kind === 'tag' && reading === 'literal')
      throw new YamlError(
        `${message}, which nothing evaluates. Write the value itself, in quotes if it starts with !.`,
        position,
      );
  }
}

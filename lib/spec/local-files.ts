import { readdirSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join, posix } from 'node:path';
import type { Findings, Key } from './findings';
import { formatBytes, LIMITS } from './limits';
import { decodeText } from './text';
import { type ParsedYaml, parseYaml, YamlError } from './yaml';

const CAUSES: Partial<Record<string, string>> = {
  ENOENT: 'it does not exist. Check the name; in cluster.yaml, names are relative to that file',
  EACCES: 'permission is denied',
};

/** Reads the files that the options name. What cannot be read is reported, and comes back as undefined. */
export class LocalFiles {
  private readonly cache = new Map<string, Buffer>();
  private totalBytes = 0;

  constructor(
    private readonly directory: string,
    private readonly findings: Findings,
  ) {}

  bytes(name: string, key: Key, limit = LIMITS.fileBytes): Buffer | undefined {
    const path = this.locate(name);
    return this.cache.get(path) ?? this.attempt(path, key, () => this.read(path, key, limit));
  }

  text(name: string, key: Key): string | undefined {
    const bytes = this.bytes(name, key, LIMITS.yamlBytes);
    const text = bytes && decodeText(bytes);
    if (bytes && text === undefined) {
      this.findings.report('source-unreadable', key, `${name} is neither UTF-8 nor UTF-16 text. Save it as UTF-8.`);
    }
    return text;
  }

  yaml(name: string, key: Key, dialect?: 'literal'): (ParsedYaml & { text: string }) | undefined {
    const text = this.text(name, key);
    try {
      return text === undefined ? undefined : { ...parseYaml(text, dialect), text };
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

  private read(path: string, key: Key, limit: number): Buffer | undefined {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a plain file');
    if (stats.size > limit || this.totalBytes + stats.size > LIMITS.totalBytes) {
      const cause =
        stats.size > limit
          ? `${path} is larger than ${formatBytes(limit)}`
          : `The local files add up to more than ${formatBytes(LIMITS.totalBytes)}`;
      this.findings.report('limit-exceeded', key, `${cause}. Deliver large files with s3Uri.`);
      return undefined;
    }
    const bytes = readFileSync(path);
    this.totalBytes += bytes.length;
    this.cache.set(path, bytes);
    return bytes;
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

import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe } from '../../aws/errors';

/** Keeps a reader's cursor through restarts. A lost or old one only repeats lines, so a full disk stops no sending. */
export class CursorFile {
  private hasFailed = false;

  constructor(private readonly path: string) {}

  load(): unknown {
    try {
      return JSON.parse(readFileSync(this.path, 'utf8'));
    } catch {
      return undefined;
    }
  }

  save(cursor: unknown): void {
    try {
      mkdirSync(dirname(this.path), { recursive: true });
      writeFileSync(`${this.path}.new`, JSON.stringify(cursor));
      renameSync(`${this.path}.new`, this.path);
      this.hasFailed = false;
    } catch (error) {
      if (!this.hasFailed) console.log(`kubeseed: cannot note how much of a log has been sent: ${describe(error)}`);
      this.hasFailed = true;
    }
  }
}

import { execFile } from 'node:child_process';

/** All that a command prints, however it ends. */
export function ask(program: string, ...args: string[]): Promise<string> {
  return new Promise((resolve) =>
    execFile(program, args, { timeout: 60_000, maxBuffer: 1 << 26 }, (_, out, err) => resolve(out + err)),
  );
}

/** The comma-separated names that follow each match of `lead` in a program's help. */
export function namesAfter(help: string, lead: RegExp): string[] {
  const lists = [...help.matchAll(new RegExp(`${lead.source} ([\\w-]+(?:, [\\w-]+)*)`, 'g'))];
  return [...new Set(lists.flatMap(([, list = '']) => list.split(', ')))];
}

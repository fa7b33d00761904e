/** The value of `ExecStart=` and its like, which no shell reads. */

/** systemd's name for that type of value. */
export const COMMAND = 'PATH [ARGUMENT [...]]';

/** The letters that have a meaning after a %. */
const SPECIFIERS = 'aAbBcCdDEfgGhHiIjJlLmMnNopPqrRsStTuUvVwWyY';

export interface Command {
  readonly program: string;
  /** As they were written, with their quotes. */
  readonly words: string[];
  /** Whether the unit goes on if the command fails. */
  readonly isOptional: boolean;
}

/** The words of a value, without their quotes. Undefined if a quote is not closed. */
export function wordsOf(value: string): string[] | undefined {
  return rawWordsOf(value)?.map(unquote);
}

/** A semicolon that stands alone ends one command and starts another. */
export function commandsOf(value: string): Command[] {
  const commands: string[][] = [[]];
  for (const word of rawWordsOf(value) ?? []) {
    if (word === ';') commands.push([]);
    else commands.at(-1)?.push(word);
  }
  return commands.flatMap(([first, ...words]) => {
    const [, prefixes = '', program = ''] = /^([-@:+!|]*)(.*)$/s.exec(unquote(first ?? '')) ?? [];
    return first === undefined ? [] : { program, words, isOptional: prefixes.includes('-') };
  });
}

/** The rest of a sentence that says why systemd cannot read a command line. */
export function commandFault(value: string): string | undefined {
  if (!rawWordsOf(value)) return 'has a quote that is not closed. Close it.';
  const letters = [...value.matchAll(/%(.)/g)].map(([, letter = '']) => letter);
  if (letters.some((letter) => /[a-z\d]/i.test(letter) && !SPECIFIERS.includes(letter)))
    return 'has a % that systemd takes for a specifier, and does not know. Write %% for a percent sign.';
  if (!commandsOf(value).every(({ program }) => /^([/%].*[^/]|(?!\.\.?$)[^/]+)$/s.test(program)))
    return "must start with a program's absolute path, or with its bare name.";
  return undefined;
}

function rawWordsOf(value: string): string[] | undefined {
  const words = [''];
  let quote = '';
  for (const piece of value.match(/\\.|./gs) ?? []) {
    if (quote ? piece === quote : piece === '"' || piece === "'") quote = quote ? '' : piece;
    words.push(!quote && /^\s$/.test(piece) ? '' : `${words.pop() ?? ''}${piece}`);
  }
  return quote ? undefined : words.filter(Boolean);
}

function unquote(word: string): string {
  return word.replace(
    /\\.|"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'/gs,
    (escape, double?: string, single?: string) => double ?? single ?? escape,
  );
}

/** Reads from a unit what systemd would start. It knows as much of the format as our units and plain drop-ins use. */
import type { Command } from './process';

type Variables = Record<string, string | undefined>;

/** `texts` are the unit and then its drop-ins. `read` gives an environment file's text, if there is such a file. */
export function commandOfUnit(texts: readonly string[], base: Variables, read: (path: string) => string): Command {
  const lines = texts.flatMap((text) => text.replace(/\\\n/g, ' ').split('\n')).map((line) => line.trim());
  const setting = (name: string) => {
    const values = lines.filter((line) => line.startsWith(`${name}=`)).map((line) => line.slice(name.length + 1));
    // An empty value takes back the ones before it.
    return values.slice(values.lastIndexOf('') + 1).map((value) => value.replaceAll('%%', '%'));
  };

  const fromFiles = setting('EnvironmentFile')
    .flatMap((path) => read(path.replace(/^-/, '')).split('\n'))
    .map((line) => line.trim().replace(/^(\w+=)(["'])(.*)\2$/, '$1$3'));
  const env = { ...base };
  for (const assignment of [...setting('Environment').flatMap(wordsOf), ...fromFiles]) {
    const [, name, value] = /^(\w+)=(.*)$/s.exec(assignment) ?? [];
    if (name) env[name] = value;
  }

  const [start] = setting('ExecStart');
  if (!start) throw new Error('its unit has no command');
  return { words: wordsOf(start).flatMap((word) => expand(word, env)), env };
}

function wordsOf(line: string): string[] {
  const words = line.match(/(?:"(?:[^"\\]|\\.)*"|'[^']*'|\S)+/g) ?? [];
  const unquote = (quoted: string) => (quoted.startsWith('"') ? (JSON.parse(quoted) as string) : quoted.slice(1, -1));
  return words.map((word) => word.replace(/"(?:[^"\\]|\\.)*"|'[^']*'/g, unquote));
}

function expand(word: string, env: Variables): string[] {
  if (/^\$\w+$/.test(word)) return wordsOf(env[word.slice(1)] ?? '');
  // To systemd too, a variable that is not set is empty.
  return [word.replace(/\$\$|\$\{(\w+)\}/g, (_, name?: string) => (name ? (env[name] ?? '') : '$'))];
}

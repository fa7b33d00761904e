/** Whether what a unit runs will be there, and will run. systemd finds out only as it starts the unit. */
import { bytesOf, isInline } from '../../protocol/content';
import { isDeployTime } from '../../spec/placeholders';
import { type NodeView, WAY_OUT } from '../node-view';
import { type Command, COMMAND, commandsOf } from './command-line';
import type { Setting } from './unit-file';

const SHELL_SYNTAX = /^(&&?|\|\|?|<|[12&]?>>?(\/.*|&[12])?)$/;

/** Each doubt is a sentence that follows the setting's key. `earlier` are the settings above it. */
export function doubtsAbout(node: NodeView, { key, type, value }: Setting, earlier: readonly Setting[]): string[] {
  // The paths of a unit with a root of its own are not the host's.
  if (isDeployTime(value) || earlier.some((one) => /^Root(Directory|Image)$/.test(one.key))) return [];
  const isAbsent = (path: string) =>
    /^\/[^%*\\]*$/.test(path) &&
    !node.fileAt(path) &&
    !node.isProvided(path) &&
    // An earlier command may fetch it.
    !earlier.some((one) => one.key !== key && one.type === COMMAND && one.value.includes(path));
  const absence = (path: string) => `names ${path}, but nothing writes it.${node.closestFile(path)} ${WAY_OUT}`;

  if (key === 'EnvironmentFile') return isAbsent(value) ? [absence(value)] : [];
  return (type === COMMAND ? commandsOf(value) : [])
    .flatMap((command) => [
      !command.isOptional && isAbsent(command.program) && absence(command.program),
      whyNotRunnable(node, command),
      command.words.some((word) => SHELL_SYNTAX.test(word)) &&
        "has a pipe, a redirection or an &, which reach the program as plain arguments. Run it as /bin/sh -c '...'.",
    ])
    .filter((doubt) => doubt !== false);
}

function whyNotRunnable(node: NodeView, { program }: Command): string | false {
  const file = node.fileAt(program.includes('/') ? program : `/usr/local/bin/${program}`);
  if (!file) return false;
  if ((parseInt(file.mode, 8) & 0o111) === 0)
    return `runs ${file.path}, whose mode ${file.mode} does not let it be run. Give the file mode "0755".`;

  const [firstLine] = isInline(file.content) ? bytesOf(file.content).toString('latin1', 0, 256).split('\n') : [];
  if (firstLine === undefined || isDeployTime(firstLine) || firstLine.startsWith('\x7fELF')) return false;
  if (!firstLine.startsWith('#!')) return `runs ${file.path}, which names no interpreter. Start it with #!/bin/sh.`;
  return firstLine.endsWith('\r') && `runs ${file.path}, whose lines end as on Windows. Save it with LF.`;
}

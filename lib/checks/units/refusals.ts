/** Why systemd refuses a unit whose lines it has read, after the `_verify()` function of each type of unit. */
import { posix } from 'node:path';
import { isDeployTime } from '../../spec/placeholders';
import { commandsOf } from './command-line';
import type { Setting } from './unit-file';
import { isTrue } from './values';

/** The settings of a unit and its drop-ins, in systemd's order. */
export class Unit {
  constructor(
    readonly name: string,
    private readonly settings: readonly Setting[],
  ) {}

  /** The values of keys that add to one list. An empty one takes back those before it. */
  list(keys: RegExp): string[] {
    const values = this.settings.filter(({ key }) => keys.test(key)).map(({ value }) => value);
    return values.slice(values.lastIndexOf('') + 1);
  }

  last(key: string): string | undefined {
    return this.list(new RegExp(`^${key}$`)).at(-1);
  }
}

type Causes = (string | false)[];

const BY_SUFFIX: Partial<Record<string, (unit: Unit) => Causes>> = {
  service,
  timer: (unit) => [
    unit.list(/^On(Calendar|\w+Sec)$/).length === 0 &&
      !['OnClockChange', 'OnTimezoneChange'].some((key) => isTrue(unit.last(key))) &&
      'it has no valid trigger. Add one under [Timer], such as OnCalendar=daily.',
  ],
  socket: (unit) => [
    unit.list(/^Listen/).length === 0 && 'it listens nowhere. Add a valid ListenStream= under [Socket].',
    isTrue(unit.last('Accept')) &&
      unit.last('Service') !== undefined &&
      'Accept=yes starts a template of its own name, so it takes no Service=. Drop one.',
  ],
  path: (unit) => [
    unit.list(/^(Path\w+|DirectoryNotEmpty)$/).length === 0 &&
      'it watches nothing. Add a valid PathExists= or PathChanged= under [Path].',
  ],
  mount: (unit) => [misnamed(unit, 'Where'), !unit.last('What') && 'it has no What=. Add it under [Mount].'],
  automount: (unit) => [misnamed(unit, 'Where')],
  swap: (unit) => [misnamed(unit, 'What')],
};

/** The rest of a sentence, with the way out. */
export function refusalOf(unit: Unit): string | undefined {
  const suffix = posix.extname(unit.name).slice(1);
  if (unit.name.includes('@') && /mount|swap|slice/.test(suffix))
    return `a ${suffix} unit cannot be a template. Write \\x40 for the @.`;
  return BY_SUFFIX[suffix]?.(unit).find((cause) => cause !== false);
}

function service(unit: Unit): Causes {
  const starts = unit.list(/^ExecStart$/).flatMap(commandsOf).length;
  const type = unit.last('Type') ?? (unit.last('BusName') ? 'dbus' : starts > 0 ? 'simple' : 'oneshot');
  const mayBeOneshot = type === 'oneshot' || isDeployTime(type);
  const actsOtherwise =
    (unit.last('SuccessAction') ?? 'none') !== 'none' ||
    (unit.last('ExecStop') !== undefined && isTrue(unit.last('RemainAfterExit')));
  return [
    starts === 0 && !(mayBeOneshot && actsOtherwise) && 'it has no ExecStart=. Add one under [Service].',
    starts > 1 &&
      !mayBeOneshot &&
      'it has several ExecStart= commands. Set Type=oneshot, or put an empty ExecStart= before the one that replaces the others.',
    type === 'oneshot' &&
      ['always', 'on-success'].includes(unit.last('Restart') ?? '') &&
      'a oneshot service cannot restart after it has succeeded. Use Restart=on-failure, or a timer.',
    type === 'dbus' && !unit.last('BusName') && 'Type=dbus needs BusName=. Add it.',
  ];
}

/** Refuses a unit that stands for a path, such as a mount, and is not named after that path. */
function misnamed(unit: Unit, key: string): string | false {
  const path = unit.last(key) ?? '';
  if (!path.startsWith('/') || path.includes('%') || isDeployTime(path)) return false;
  const name = escapePath(path) + posix.extname(unit.name);
  return name !== unit.name && `its name does not match its ${key}=. Call it ${name}.`;
}

/** What `systemd-escape --path` prints. */
function escapePath(path: string): string {
  const steps = path.split('/').filter((step) => step !== '' && step !== '.');
  const escape = (character: string) => Buffer.from(character).toString('hex').replace(/../g, '\\x$&');
  return (
    steps
      .join('/')
      .replace(/^\.|[^\w:./]/gu, escape)
      .replaceAll('/', '-') || '-'
  );
}

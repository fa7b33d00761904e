/** What systemd makes of a setting's value, after its load-fragment.c. */
import { isIP } from 'node:net';
import { isDeployTime } from '../../spec/placeholders';
import { commandFault, COMMAND, wordsOf } from './command-line';
import { isCalendar, isTimeSpan } from './times';

export interface Fault {
  /** With the way out. It never quotes the value, which may be secret. */
  readonly cause: string;
  /** Whether systemd gives up on the file. Otherwise it passes over the line. */
  readonly isFatal: boolean;
}

interface Form {
  readonly expected: string;
  readonly test: (value: string) => boolean;
}

const oneOf = (...words: string[]): Form => ({
  expected: `one of ${words.join(', ')}`,
  test: (value) => words.includes(value),
});

/** A specifier may stand for a path. */
const isAbsolute = (path: string) => /^[/%]/.test(path) && !path.split('/').includes('..');
const PATH: Form = { expected: 'an absolute path', test: isAbsolute };
const OPTIONAL_PATH: Form = { ...PATH, test: (value) => isAbsolute(value.replace(/^-/, '')) };
const TIME_SPAN: Form = { expected: 'a time span, such as 90s or 5min', test: isTimeSpan };
const ADDRESS: Form = { expected: 'a path, a port, or an IP address with a port', test: isSocketAddress };
const ACCOUNT: Form = { expected: 'one name or number', test: (value) => !/[:/]|^-\d+$/.test(value) };

const BY_TYPE: Partial<Record<string, Form>> = {
  BOOLEAN: { expected: 'yes or no', test: (value) => isTrue(value) || /^(0|no?|f(alse)?|off)$/i.test(value) },
  SECONDS: TIME_SPAN,
  TIMER: TIME_SPAN,
  FILE: OPTIONAL_PATH,
  SERVICETYPE: oneOf('simple', 'exec', 'forking', 'oneshot', 'dbus', 'notify', 'notify-reload', 'idle'),
  SERVICERESTART: oneOf('no', 'always', 'on-success', 'on-failure', 'on-abnormal', 'on-abort', 'on-watchdog'),
  KILLMODE: oneOf('control-group', 'mixed', 'process', 'none'),
  'UNIT [...]': {
    expected: "units' full names with spaces between them, such as network-online.target",
    test: (value) => value.split(/\s+/).every((name) => /^[\w:.@%\\-]+\.[a-z]+$|%/.test(name)),
  },
  ENVIRON: {
    expected: 'NAME=value, in quotes if the value has a space',
    test: (value) => wordsOf(value)?.every((word) => /^[a-z_%][\w%]*=/i.test(word)) ?? false,
  },
};

const BY_KEY: Partial<Record<string, Form>> = {
  OnCalendar: { expected: "a calendar event, such as daily or *-*-* 04:00, and not cron's form", test: isCalendar },
  TimeoutStopSec: TIME_SPAN,
  WorkingDirectory: { ...PATH, test: (value) => /^-?~$/.test(value) || OPTIONAL_PATH.test(value) },
  User: ACCOUNT,
  Group: ACCOUNT,
  ...Object.fromEntries(['Stream', 'Datagram', 'SequentialPacket'].map((kind) => [`Listen${kind}`, ADDRESS])),
  ...Object.fromEntries(['Exists', 'ExistsGlob', 'Changed', 'Modified'].map((event) => [`Path${event}`, PATH])),
  ...Object.fromEntries(['DirectoryNotEmpty', 'Where', 'RootDirectory', 'RootImage'].map((key) => [key, PATH])),
};

/**
 * systemd gives up on a unit if one of these is wrong. Skipping the line would run the program with other rights, or in
 * another place, than were meant.
 */
const FATAL = ['User', 'Group', 'DynamicUser', 'WorkingDirectory', 'RootDirectory', 'RootImage'];

export function valueFault({ key, type, value }: Record<'key' | 'type' | 'value', string>): Fault | undefined {
  if (value === '' || isDeployTime(value)) return undefined;
  // A hyphen before a command or a folder asks systemd to go on without it.
  if (type === COMMAND) {
    const cause = commandFault(value);
    return cause === undefined ? undefined : { cause, isFatal: !/^["']?[@:+!]*-|^("[^"]*|'[^']*)$/.test(value) };
  }
  const form = BY_KEY[key] ?? BY_TYPE[type];
  if (!form || form.test(value)) return undefined;
  const comment = /\s#/.test(value) ? ' A comment needs a line of its own.' : '';
  const isOptional = key === 'WorkingDirectory' && value.startsWith('-');
  return { cause: `must be ${form.expected}.${comment}`, isFatal: FATAL.includes(key) && !isOptional };
}

export function isTrue(value = ''): boolean {
  return /^(1|y(es)?|t(rue)?|on)$/i.test(value);
}

function isSocketAddress(value: string): boolean {
  if (/^([/@]|vsock)|%/.test(value)) return true;
  const [, host, port] = /^(?:\[?(.*?)\]?:)?(\d+)$/.exec(value) ?? [];
  return Number(port) > 0 && Number(port) < 65_536 && (host === undefined || isIP(host) > 0);
}

/** Reads a unit file line by line, as systemd's conf-parser.c does. */
import { readAsset } from '../../spec/assets';
import { closestTo } from '../../spec/findings';
import { isDeployTime } from '../../spec/placeholders';
import { type Fault, valueFault } from './values';

export interface Setting {
  readonly section: string;
  readonly key: string;
  readonly value: string;
  /** systemd's name for the type of the value. */
  readonly type: string;
  readonly line: number;
}

export interface UnitFile {
  /** Those that systemd takes. */
  readonly settings: Setting[];
  /** systemd reads no further than a fatal one. */
  readonly faults: (Fault & { readonly line: number })[];
  /** False if a CDK token stands for whole lines. */
  readonly isWhole: boolean;
}

interface Table {
  readonly version: number;
  readonly sections: Partial<Record<string, Record<string, string>>>;
}

let table: Table | undefined;

/** `suffix` is that of the unit's name, such as `service`. */
export function readUnitFile(text: string, suffix: string): UnitFile {
  const { sections, version } = (table ??= JSON.parse(readAsset('systemd.json')) as Table);
  const known = ['Unit', sectionOf(suffix), 'Install'];
  const { settings, faults }: Omit<UnitFile, 'isWhole'> = { settings: [], faults: [] };
  let section: string | undefined;

  for (const [content, line] of linesOf(text)) {
    const report = (cause: string, isFatal = false) => faults.push({ cause, isFatal, line });
    const [key = '', value] = content.split(/=(.*)/s).map((part) => part.trim());
    const types = sections[section ?? ''] ?? {};

    if (isDeployTime(key)) return { settings, faults, isWhole: false };
    if (content.startsWith('[')) {
      section = /^\[([^"'\\]*)\]$/.exec(content)?.[1];
      if (section === undefined)
        report("a section's name is not alone in its brackets. End the line with the ].", true);
      else if (!known.includes(section) && !section.startsWith('X-'))
        report(`a ${suffix} has no section [${section}].${closestTo(section, known) || ` Use ${known.join(', ')}.`}`);
    } else if (section === undefined) {
      report(`it comes before any section. Put it under one, such as [${sectionOf(suffix)}].`);
    } else if (!known.includes(section) || key.startsWith('X-')) {
      continue;
    } else if (value === undefined || !/^\w{1,60}$/.test(key)) {
      report('it is not Key=value. If it continues the line before it, end that one with a backslash.');
    } else if (!Object.hasOwn(types, key)) {
      const home = known.find((other) => Object.hasOwn(sections[other] ?? {}, key));
      const wayOut = home ? ` Move it to [${home}].` : closestTo(key, Object.keys(types)) || ' Remove it.';
      report(`[${section}] has no key ${key} in systemd ${version}.${wayOut}`);
    } else {
      const setting = { section, key, value, type: types[key] ?? '', line };
      const fault = valueFault(setting);
      if (fault) report(`${key}= ${fault.cause}`, fault.isFatal);
      else settings.push(setting);
    }
    if (faults.at(-1)?.isFatal) break;
  }
  return { settings, faults, isWhole: true };
}

export function sectionOf(suffix: string): string {
  return suffix.charAt(0).toUpperCase() + suffix.slice(1);
}

/** The lines that are no comments, with those that end in a backslash joined, and the number of each one's first. */
function linesOf(text: string): [string, number][] {
  const lines: [string, number][] = [];
  let open: [string, number] | undefined;
  for (const [index, line] of text.split(/\r\n|\r|\n/).entries()) {
    if (/^\s*[#;]/.test(line)) continue;
    const continues = line.replaceAll('\\\\', '').endsWith('\\');
    const current = open ?? ['', index + 1];
    if (!open) lines.push(current);
    current[0] += continues ? `${line.slice(0, -1)} ` : line;
    open = continues ? current : undefined;
  }
  return lines.map(([line, number]): [string, number] => [line.trim(), number]).filter(([line]) => line);
}

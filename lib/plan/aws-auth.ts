/** Reads an exported aws-auth ConfigMap as aws-iam-authenticator would, and says whatever it leaves out. */
import type { Code } from '../spec/codes';
import { isMapping, type Mapping, select } from '../spec/data';
import { closestTo, type Key } from '../spec/findings';
import { droppedParts, type ParsedYaml, parseYaml, YamlError } from '../spec/yaml';
import type { IamMapping } from './model';
import type { SeedBuilder } from './seed-builder';

const SECTIONS = { role: 'mapRoles', user: 'mapUsers' } as const;
const DATA_KEYS = [...Object.values(SECTIONS), 'mapAccounts'];
const EXPORT = 'Export it with: kubectl -n kube-system get configmap aws-auth -o yaml';

/** The message continues a sentence that starts with the file's name, or with a place in it. */
type Report = (code: Code, message: string) => void;

export function readAwsAuth({ local, findings }: SeedBuilder, name: string, key: Key): IamMapping[] {
  const source = local.yaml(name, key);
  if (!source) return [];
  const report: Report = (code, message) => findings.report(code, key, `${name}${message}`);

  const objects = source.values.flatMap((one) => (select(one, 'items').length > 0 ? select(one, 'items.*') : [one]));
  const data = objects.map((object) => select(object, 'data').find(isMapping) ?? {});
  if (!data.some(hasMappings)) {
    report('value-invalid', ` holds no ConfigMap with mapRoles or mapUsers. ${EXPORT}`);
    return [];
  }
  return data.flatMap((one, index) => {
    const within: Report = (code, message) =>
      report(code, `${data.length > 1 ? `, object ${index + 1}` : ''}${message}`);
    if (hasMappings(one)) return mappingsIn(one, within).map((mapping) => ({ ...mapping, key }));
    within('input-ignored', ' has neither mapRoles nor mapUsers, and is left out. Remove it.');
    return [];
  });
}

const hasMappings = (data: Mapping) => 'mapRoles' in data || 'mapUsers' in data;

function mappingsIn(data: Mapping, report: Report): Omit<IamMapping, 'key'>[] {
  reportUnknown(Object.keys(data), DATA_KEYS, report);
  const accounts = listIn(data.mapAccounts);
  if (accounts instanceof YamlError || accounts.values.flat().length > 0)
    report('mapping-skipped', ": mapAccounts is left out. Map the accounts' roles one by one.");

  return (['role', 'user'] as const).flatMap((type) => {
    const section = SECTIONS[type];
    const entries = entriesIn(data[section], (code, message) => report(code, `: ${section}${message}`));
    return entries.flatMap(
      (entry, index) => mappingOf(type, entry, (code, text) => report(code, `: ${section}[${index}]${text}`)) ?? [],
    );
  });
}

/** An entry as the authenticator reads it, and with each scalar as it is spelled. */
interface Entry {
  readonly typed: Mapping;
  readonly spelled: unknown;
}

function entriesIn(section: unknown, report: Report): Entry[] {
  const parsed = listIn(section);
  if (parsed instanceof YamlError) {
    report('value-invalid', ` ${parsed.message.replace(/\.$/, '')} (at ${parsed.position} of its text).`);
    return [];
  }
  const [list = [], second] = parsed.values;
  if (!Array.isArray(list) || !list.every(isMapping) || second !== undefined) {
    const cause = second === undefined ? 'is not a YAML list of mappings' : 'holds a second document';
    report('value-invalid', ` ${cause}. ${EXPORT}`);
    return [];
  }
  for (const { message } of droppedParts(parsed.remarks)) report('input-ignored', ` ${message}.`);
  const literal = listIn(section, 'literal');
  const spelled = literal instanceof YamlError ? [] : select(literal.values[0], '*');
  return list.map((typed, index) => ({ typed, spelled: spelled[index] }));
}

/** A ConfigMap holds its lists as YAML inside a string. */
function listIn(value: unknown, dialect?: 'literal'): Pick<ParsedYaml, 'values' | 'remarks'> | YamlError {
  if (typeof value !== 'string') return { values: value == null ? [] : [value], remarks: [] };
  try {
    // The authenticator takes a pair of quotes or backticks for an empty list.
    return parseYaml(/^\s*(""|``)\s*$/.test(value) ? '' : value, dialect);
  } catch (error) {
    if (error instanceof YamlError) return error;
    throw error;
  }
}

function mappingOf(type: IamMapping['type'], entry: Entry, report: Report): Omit<IamMapping, 'key'> | undefined {
  const [typed, spelled] = [lowerCaseKeys(entry.typed), lowerCaseKeys(entry.spelled)];
  reportUnknown(Object.keys(typed), [`${type}arn`, 'username', 'groups'], report);
  if (Object.keys(typed).length < Object.keys(entry.typed).length)
    report('input-ignored', ' has one key in two spellings, and only the last one counts. Keep one.');

  const arn = typed[`${type}arn`];
  if (typeof arn !== 'string') {
    report('value-invalid', ` is an entry without ${type}arn. ${EXPORT}`);
    return undefined;
  }
  if (typed.groups != null && !Array.isArray(typed.groups) && !isMapping(typed.groups))
    report('mapping-doubtful', '.groups is not a list, so EKS would give no group. It is taken as one: put it in [ ].');

  const textOf = (field: string, value: unknown, spelling: unknown): string[] => {
    if (typeof value === 'string') return [value];
    if (value === null) report('input-ignored', `.${field} has an empty item. Remove it.`);
    else if (typeof spelling === 'string')
      report('mapping-doubtful', `.${field} is not text to YAML, so EKS would not read it. Quote ${spelling}.`);
    else report('value-invalid', `.${field} must be text. Remove a space after a colon, or quote the name.`);
    return typeof spelling === 'string' ? [spelling] : [];
  };
  const [username = arn] = textOf('username', typed.username ?? arn, spelled.username);
  const spellings = [spelled.groups].flat();
  const groups = [typed.groups ?? []].flat().flatMap((group, index) => textOf('groups', group, spellings[index]));
  return { type, arn, username, groups };
}

function reportUnknown(given: string[], known: string[], report: Report): void {
  for (const name of given.filter((one) => !known.includes(one))) {
    const wayOut = closestTo(name, known) || ` The keys here are ${known.join(', ')}.`;
    report('input-ignored', ` has the key ${name}, which is left out.${wayOut}`);
  }
}

/** EKS writes `rolearn`, and the authenticator's own documentation `roleARN`. Go's JSON reader ignores case. */
function lowerCaseKeys(entry: unknown): Mapping {
  const entries = isMapping(entry) ? Object.entries(entry) : [];
  return Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value]));
}

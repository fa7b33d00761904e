/**
 * Describes a machine from its launch template. The template is read, and not the options, so that an aspect, an escape
 * hatch and a new release count.
 */
import { conceal, hidden } from '../../plan/concealment';
import { withoutSeeder } from '../../protocol/user-data';
import { isMapping, type Mapping } from '../../spec/data';
import { blanked } from '../../spec/placeholders';
import type { Machine } from '../preview/model';
import { isIntrinsic, textOf } from './expressions';

/**
 * The places where our templates refer to the cluster's own resources. How such a reference is spelled depends on the
 * app's flags and `env`.
 */
const OWN =
  /^(ImageId|IamInstanceProfile|NetworkInterfaces\[0\]\.(NetworkInterfaceId|Groups\[0\])|.*\[0\]\.DeviceName)/;

/** The settings that `assets/boothook.sh` writes for the seeder. */
const VARIABLE = /^([A-Z_]+)='(.*)'\n/gm;

/** These hold logical IDs. */
const NAMING_VARIABLES = ['GROUP', 'CREATION_WAIT'];

export function launchOf({ UserData, ...data }: Mapping): Pick<Machine, 'settings' | 'references'> {
  const [settings, references]: [Record<string, string>, Record<string, string>] = [{}, {}];
  for (const [path, value] of leavesOf(data, '')) {
    const isReference = isIntrinsic(value);
    settings[`launch template ${path}`] = isReference ? '(a reference)' : conceal(path, textOf(value));
    if (isReference && !OWN.test(path)) references[`launch template ${path}`] = textOf(value);
  }

  const userData = withoutSeeder(textOf(UserData));
  for (const [, name = '', value = ''] of userData.matchAll(VARIABLE)) {
    if (NAMING_VARIABLES.includes(name)) references[`user data ${name}`] = value;
    else if (name === 'PROXY') settings['user data PROXY'] = conceal(name, value);
    // A stack with `env` spells these out.
    else if (name !== 'REGION' && name !== 'URL_SUFFIX') settings[`user data ${name}`] = conceal(name, blanked(value));
  }
  settings['user data'] = hidden(userData.replace(VARIABLE, ''));
  return { settings, references };
}

function leavesOf(value: unknown, path: string): [string, unknown][] {
  if (Array.isArray(value)) return value.flatMap((item, index) => leavesOf(item, `${path}[${index}]`));
  if (!isMapping(value) || isIntrinsic(value)) return [[path, value]];
  return Object.entries(value).flatMap(([name, inner]) => leavesOf(inner, path ? `${path}.${name}` : name));
}

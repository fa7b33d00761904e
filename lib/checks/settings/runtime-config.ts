/** Which APIs kube-apiserver serves. */
import { parseBoolean } from '../notations';
import { absence } from './names';
import { allOf, each, type Relation, type Rules, takes } from './rule';
import { splitPair } from './settings';

const FLAG = 'runtime-config';

/** Without these the API server, or a node's boot, never gets ready. */
const VITAL_APIS = [
  'v1',
  ...['authentication', 'authorization', 'certificates', 'coordination', 'rbac.authorization'].map(
    (name) => `${name}.k8s.io/v1`,
  ),
];

/** With each of these gates on, the API server waits for a kind that it does not serve by default. */
const KINDS_OF_GATES = {
  CoordinatedLeaderElection: 'LeaseCandidate',
  MutatingAdmissionPolicy: 'MutatingAdmissionPolicy',
  PodCertificateRequest: 'PodCertificateRequest',
  StorageVersionAPI: 'StorageVersion',
};

const names: Relation = (settings) => {
  const { release } = settings;
  const known = release.names.registeredApis ?? [];
  for (const name of settings.pairs(FLAG).keys()) {
    const apiVersion = name.split('/').slice(0, 2).join('/');
    if (/^(api\/(all|ga|beta|alpha|legacy|v1)|v1)(\/|$)/.test(name) || known.includes(apiVersion)) continue;
    const [code, message] = absence(`${apiVersion} in kube-apiserver --${FLAG}`, apiVersion, { known }, release.run);
    const { key } = settings.given(FLAG) ?? {};
    // No table says which APIs a release that was not run has added.
    if (release === release.run) settings.say(code, key, message);
    else settings.say('flag-unverified', key, `${message} Whether ${release.name} has it is not known.`);
  }
};

const vitalApis: Relation = (settings) => {
  const flowControl = settings.isOn('enable-priority-and-fairness') ? ['flowcontrol.apiserver.k8s.io/v1'] : [];
  const off = [...VITAL_APIS, ...flowControl].find((api) => switchOf(api, settings.list(FLAG)) === false);
  if (off) settings.report('setting-breaks-boot', FLAG, `turns off ${off}, which the boot needs. Leave it on`);
};

const apisOfGates: Relation = (settings) => {
  const { release } = settings;
  if (release !== release.run || settings.text(FLAG) === undefined) return;
  for (const [gate, kind] of Object.entries(KINDS_OF_GATES).filter(([name]) => settings.gate(name))) {
    const homes = Object.keys(release.objects.kinds).filter((apiVersion) => release.shapeOf(apiVersion, kind));
    if (homes.some((apiVersion) => switchOf(apiVersion, settings.list(FLAG)))) continue;
    settings.conflict('feature-gates', `turns on ${gate}, which needs its API. Add ${homes.at(-1)}=true to --${FLAG}`);
  }
};

export const runtimeConfig: Rules = {
  values: {
    [FLAG]: each(
      allOf(
        takes('a list such as batch/v1=true', /^(v1|[^/=]+\/[^/=]+(\/[^/=A-Z]+)?)\s*(=|$)/),
        takes('true or false for each API', /^[^=]*(=\s*(1|0|t|f|true|false|)\s*)?$/i),
      ),
    ),
  },
  relations: [names, vitalApis, apisOfGates],
};

/**
 * Whether `--runtime-config` turns an API version on or off. Its most specific item counts, and an item that turns on a
 * single resource is taken to be for the kind at hand.
 */
export function switchOf(apiVersion: string, switches: string[]): boolean | undefined {
  const states = new Map(switches.map((one) => splitPair(one)).map(([name, on]) => [name, !on || parseBoolean(on)]));
  if ([...states].some(([name, isOn]) => isOn && name.startsWith(`${apiVersion}/`))) return true;
  const stage = /\d(alpha|beta)\d+$/.exec(apiVersion)?.[1] ?? 'ga';
  return [apiVersion, `api/${apiVersion}`, `api/${stage}`, 'api/all']
    .map((name) => states.get(name))
    .find((on) => on !== undefined);
}

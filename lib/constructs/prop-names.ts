/** The checks know a cluster by the keys of `cluster.yaml`. These put their findings in the words of the props. */
import type { Part } from '../checks/parts';
import { closestTo, type Finding, formatKey, type Key } from '../spec/findings';
import type { NetworkOptions, RoleMapping } from '../spec/options';
import { clusterSchema, dereference, type Schema } from '../spec/schema';

export type Rewording = (finding: Finding) => Finding;

const FILE_ONLY_KEYS = ['workers', 'alarmTopicArn', 'terminationProtection'];
const OBJECT_PROPS = ['vpc', 'vpcSubnets', 'encryptionKey', 'alarmTopic', 'removalPolicy', 'baseDirectory'];

interface TypedProps {
  readonly vpc?: unknown;
  readonly vpcSubnets?: unknown;
  readonly network?: NetworkOptions;
  readonly authentication?: { readonly mapRoles?: RoleMapping[] };
}

/** `network` is the user's, with the ranges that were found on a `vpc`. */
export function controlPlaneWords(props: TypedProps, network?: NetworkOptions): Rewording {
  const keys = Object.keys(dereference(clusterSchema).properties ?? {}).filter((key) => !FILE_ONLY_KEYS.includes(key));
  return inTurn(
    unknownProp([], [...keys, ...OBJECT_PROPS]),
    ...(props.vpc ? vpcWords(props, network) : []),
    ...roleWords('authentication', props.authentication?.mapRoles),
    withoutYaml,
  );
}

export function partWords({ list, noun, objectProps = [] }: Part): Rewording {
  const key = [...list, 0];
  const inner = (schema: Schema, step: Key[number]) =>
    dereference((typeof step === 'number' ? schema.items : schema.properties?.[step]) ?? {});
  const { properties = {} } = key.reduce(inner, dereference(clusterSchema));
  const spelled = formatKey(key).replace(/[.[\]]/g, '\\$&');
  return inTurn(
    unknownProp(key, [...Object.keys(properties), ...objectProps, 'controlPlane']),
    phrase(new RegExp(`\\b${spelled}\\.(?=\\w)`, 'g'), ''),
    phrase(new RegExp(`^${spelled}`), `The ${noun}`),
    renamed(key, [], `the ${noun}`),
  );
}

export function nodeSeedWords(mapRoles?: RoleMapping[]): Rewording {
  const argument = 'addIamAuthenticator()';
  return inTurn(
    ...roleWords('authenticator', mapRoles),
    phrase(/(?<![\w./-])authenticator(?=\.\w)/g, argument),
    moved(['authenticator'], [argument]),
    withoutYaml,
  );
}

function vpcWords({ vpcSubnets, network: typed }: TypedProps, network?: NetworkOptions): Rewording[] {
  const found = [...(network?.secondaryCidrs ?? []).keys()].slice(typed?.secondaryCidrs?.length ?? 0);
  return [
    ...(vpcSubnets ? [moved(['vpc'], ['vpcSubnets'])] : []),
    ...(typed?.vpcCidr === undefined ? [renamed(['network', 'vpcCidr'], ['vpc'], "vpc's range")] : []),
    ...found.map((index) => renamed(['network', 'secondaryCidrs', index], ['vpc'], "vpc's secondary range")),
    phrase('network.publicSubnets, or a vpc that has some', 'a vpc that has some'),
  ];
}

function roleWords(parent: string, mapRoles: RoleMapping[] = []): Rewording[] {
  return [
    phrase(/needs roleArn\.$/, 'needs role or roleArn.'),
    ...mapRoles.flatMap(({ role }, index) =>
      role ? renamed([parent, 'mapRoles', index, 'roleArn'], [parent, 'mapRoles', index, 'role']) : [],
    ),
  ];
}

const withoutYaml = inTurn(
  phrase(
    'in cluster.yaml, names are relative to that file',
    'names are relative to baseDirectory, or else to the working directory',
  ),
  phrase(/ \(in YAML, [^)]*\)/, ''),
);

/** A misspelled prop is held against the props, which are not quite the file's keys. */
function unknownProp(parent: Key, props: string[]): Rewording {
  return (finding) => {
    const { code, key } = finding;
    if (code !== 'key-unknown' || key.length !== parent.length + 1 || !startsWith(key, parent)) return finding;
    const name = String(key.at(-1));
    const wayOut = closestTo(name, props) || ` The props are ${props.join(', ')}.`;
    return { ...finding, message: `${name} is not a known prop.${wayOut}` };
  };
}

function renamed(from: Key, to: Key, words = formatKey(to)): Rewording {
  return inTurn(moved(from, to), phrase(formatKey(from), words));
}

function moved(from: Key, to: Key): Rewording {
  return (one) => (startsWith(one.key, from) ? { ...one, key: [...to, ...one.key.slice(from.length)] } : one);
}

function phrase(from: string | RegExp, to: string): Rewording {
  return (one) => ({ ...one, message: one.message.split(from).join(to) });
}

function inTurn(...steps: Rewording[]): Rewording {
  return (finding) => steps.reduce((one, step) => step(one), finding);
}

export function startsWith(key: Key, start: Key): boolean {
  return start.every((step, index) => key[index] === step);
}

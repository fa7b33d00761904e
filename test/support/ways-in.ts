/** Every place where a user can put text, found in the options' schema, and clusters that have text in all of them. */
import { checkCluster } from '../../lib/checks';
import { UserTokens } from '../../lib/constructs/user-tokens';
import { resolveSpec } from '../../lib/spec/cluster-spec';
import { CODES } from '../../lib/spec/codes';
import { Findings } from '../../lib/spec/findings';
import { clusterSchema, dereference } from '../../lib/spec/schema';
import { pod, project } from './projects';

const ROLE = 'arn:aws:iam::111122223333:role';

/** A value for a key that an object has to have. `n` keeps the items of a list apart. */
const REQUIRED = {
  path: (n) => `/opt/${n}`,
  name: (n, place) => (place.startsWith('units') ? `u${n}.service` : `n${n}`),
  userArn: (n) => `arn:aws:iam::111122223333:user/${n}`,
  url: () => 'https://example.invalid',
  issuerUrl: () => 'https://example.invalid',
  sha256: () => '0'.repeat(64),
  bucket: () => 'bucket',
  id: () => 'subnet-1',
  zone: () => 'eu-west-1a',
  enabled: () => true,
  chart: () => 'chart',
  types: () => ['audit'],
  registry: (n) => `r${n}.example.invalid`,
  urls: () => ['https://example.invalid'],
  hostedZoneId: () => 'Z1',
  secretArn: () => 'arn:aws:secretsmanager:eu-west-1:111122223333:secret:a',
};

/** Keys that the schema leaves optional, but without which a neighbour is refused or reaches few nodes. */
const nodes = ['masters', 'workers'];
const COMPANIONS = [
  (n) => ({ nodes, content: 'x', roleArn: `${ROLE}/${n}`, groupsClaim: 'groups' }),
  () => ({ nodes }),
  () => ({ version: '1.0.0' }),
  () => ({ sha256: REQUIRED.sha256() }),
];

/** What an option may want its text to start with. */
const PREFIXES = ['', '/opt/', 'https://example.invalid/', 's3://bucket/'];

/** A YAML document with the text in a comment, in a key, in a value, and in a value that spells it with escapes. */
function documentWith(text, document) {
  const json = JSON.stringify({
    ...document,
    metadata: { ...document.metadata, annotations: { [text]: text, b: '@' } },
  });
  return `# ${text}\n${json.replace('"@"', () => JSON.stringify(text).replaceAll('<', '\\x3c'))}\n`;
}

/** For each option that names a local file: what to write, given the file's name and the text. */
const plainly = (document) => (name, text) => ({ [name]: documentWith(text, document) });
const roots = (name, text, root) => ({ [name]: `${text}\n${root}` });
const LOCAL_FILES = {
  'files.*.source': (name, text) => ({ [`${name}/${text}`]: text }),
  'units.*.source': (name, text) => ({ [name]: text }),
  'addons.manifests.*': plainly({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } }),
  'addons.charts.*.chart': (name, text) => ({ [`${name}/Chart.yaml`]: text, [`${name}/${text}`]: text }),
  'staticPods.*': plainly(pod()),
  'kubelet.configFile': plainly({}),
  'workers.*.kubelet.configFile': plainly({}),
  'workers.*.containerd.configFiles.*': (name, text) => ({ [name]: `# ${text}\nroot = ${JSON.stringify(text)}\n` }),
  'audit.policyFile': plainly({}),
  'authentication.configFile': plainly({}),
  'encryption.configFile': plainly({}),
  'authentication.awsAuthFile': (name, text) => ({
    [name]: { data: { mapRoles: JSON.stringify([{ rolearn: text, username: text, groups: [text] }]) } },
  }),
  'trustedCaFiles.*': roots,
  'authentication.oidc.caFile': roots,
  'authentication.webhook.caFile': roots,
  'audit.webhook.caFile': roots,
};

/** The steps to each string. `*` is a list's item, and a map has a `KEY` and a `VALUE`. */
function placesIn(reference, steps = []) {
  const { type, properties, items, additionalProperties, enum: choices } = dereference(reference);
  if (properties) return Object.entries(properties).flatMap(([name, inner]) => placesIn(inner, [...steps, name]));
  if (items) return placesIn(items, [...steps, '*']);
  if (additionalProperties) return [[...steps, 'KEY'], ...placesIn(additionalProperties, [...steps, 'VALUE'])];
  // What has no type, as a chart's value, may be text.
  return (type ?? 'string') === 'string' && !choices ? [steps] : [];
}

/** A copy of `value` with the text at the end of the steps, and with whatever the objects on the way need. */
function withText(value, reference, [step, ...rest], way, text) {
  if (step === undefined) return text;
  const { properties, items, additionalProperties, required = [] } = dereference(reference);
  if (step === '*') return [...(value ?? []), withText(undefined, items, rest, way, text)];
  if (step === 'KEY') return { ...value, [text]: 'a' };
  if (step === 'VALUE') return { ...value, [`k${way.n}`]: withText(undefined, additionalProperties, rest, way, text) };
  const needed = required.map((name) => [name, REQUIRED[name]?.(way.n, way.place) ?? `a${way.n}`]);
  const companions = Object.entries(way.companions(way.n)).filter(([name]) => name in properties);
  const inner = withText(value?.[step], properties[step], rest, way, text);
  return { ...Object.fromEntries([...needed, ...companions]), ...value, [step]: inner };
}

/** The options, and their folder, with `textFor(way)` put in by each of the ways. `root` is any CA's certificate. */
export function clusterWith(ways, textFor, root) {
  const files = { 'chart/Chart.yaml': '' };
  let options = {
    name: 'demo',
    kubernetesVersion: '1.36.3',
    masters: { count: 1 },
    workers: [{ name: 'general' }],
    // A user can accept whatever is not fatal, so no such check may be what keeps text from becoming a secret.
    acknowledge: Object.keys(CODES).filter((code) => CODES[code] !== 'fatal'),
  };
  for (const way of ways) {
    const text = textFor(way);
    options = withText(options, clusterSchema, way.steps, way, way.prefix + text);
    Object.assign(files, LOCAL_FILES[way.place]?.(text, text, root));
  }
  return { options, files };
}

/** Whether a CDK token can stand there. A key and a local file's name have to be known at synth. */
export const takesToken = (place) => !place.endsWith('.KEY') && !(place in LOCAL_FILES);

/** A finding's key as a place. One about an entry of `env`, `labels` or `tags` stands for the whole map. */
export const placeOf = ({ key }) =>
  key
    .map((step) => (typeof step === 'number' ? '*' : step))
    .join('.')
    .replace(/(?<=\.(env|labels)|^tags)\..*/s, '');

/**
 * Sorts the places into a few groups that synth accepts together, and gives the errors of those that it refuses even
 * by themselves.
 */
export function findWaysIn(textFor, root, isWanted = () => true) {
  const errorsOf = (ways, { plan = true } = {}) => {
    const { options, files } = clusterWith(ways, textFor, root);
    const [plain, findings] = [new UserTokens().extract(options), new Findings()];
    if (plan) checkCluster(plain, { directory: project(files) }, findings);
    else resolveSpec(plain, findings);
    return findings.list(options.acknowledge).filter(({ severity }) => severity === 'error');
  };

  // Planning is slow, so formats are tried first without a plan, and then all that is left at once.
  const refused = {};
  const candidates = placesIn(clusterSchema).flatMap((steps, n) => {
    const place = steps.join('.');
    if (!isWanted(place)) return [];
    const tries = PREFIXES.flatMap((prefix) =>
      COMPANIONS.map((companions) => ({ n, steps, place, prefix, companions })),
    );
    const wellFormed = tries.filter((way) => errorsOf([way], { plan: false }).length === 0);
    if (wellFormed.length > 0) return [wellFormed];
    refused[place] = errorsOf([tries[0]], { plan: false });
    return [];
  });

  let easy = candidates.map(([way]) => way);
  for (let errors = errorsOf(easy); errors.length > 0; errors = errorsOf(easy)) {
    const unblamed = easy.filter(({ place }) => !errors.some((error) => place.startsWith(placeOf(error))));
    if (easy.length === 0) throw new Error(errors[0].message);
    easy = unblamed.length < easy.length ? unblamed : [];
  }

  const groups = [easy];
  for (const tries of candidates.filter(([first]) => !easy.includes(first))) {
    const way = tries.find((one) => errorsOf([one]).length === 0);
    const group = way && groups.find((one) => errorsOf([...one, way]).length === 0);
    if (group) group.push(way);
    else if (way) groups.push([way]);
    else refused[tries[0].place] = errorsOf([tries[0]]);
  }
  return { groups, refused };
}

/** The admission policy that gives a pod its IAM role. It runs inside the API server, so no pod has to run first. */
import { value } from '../../protocol/conventions';
import { ROLE_ANNOTATION, WEB_IDENTITY } from '../../protocol/web-identity';
import { isMapping } from '../../spec/data';
import { splitList } from '../flags';
import type { Feature, NodeBuilder } from '../node-builder';

const NAME = 'kubeseed-iam-roles';
const GROUP = 'admissionregistration.k8s.io';
const SKIP_ANNOTATION = 'eks.amazonaws.com/skip-containers';

/** The first minors in which MutatingAdmissionPolicy is beta, and in which it is stable and on. */
const [BETA, STABLE] = [34, 36];

export const roleInjection: Feature = (node) => {
  const { iamRoles, version, serviceAccounts } = node.spec;
  if (!iamRoles) return;
  if (version.minor < BETA) {
    // Our own add-ons do not need the policy, since their manifests mount the token themselves.
    if (!serviceAccounts?.iamRoles && !serviceAccounts?.roles?.length) return;
    const cause = `Kubernetes 1.${version.minor} cannot give pods their IAM role by itself`;
    const wayOut = `Upgrade to 1.${BETA}, or put the token and its variables into each pod as docs/pod-roles.md shows`;
    return node.findings.report('setting-doubtful', ['serviceAccounts'], `${cause}. ${wayOut}.`);
  }
  const apiVersion = `${GROUP}/${version.minor < STABLE ? 'v1beta1' : 'v1'}`;
  if (version.minor < STABLE) {
    turnOn(node, 'feature-gates', 'MutatingAdmissionPolicy');
    turnOn(node, 'runtime-config', apiVersion);
  }
  if (node.isMaster) node.objects.push(...policyObjects(apiVersion));
};

function turnOn({ apiServer: { flags }, findings }: NodeBuilder, flag: string, name: string): void {
  flags.list({ [flag]: [`${name}=true`] });
  const given = flags.given.find((one) => one.name === flag);
  if (given && splitList(given.value).includes(`${name}=false`))
    findings.report('flags-conflict', given.key, `IAM roles for pods need ${name}. Remove it from --${flag}.`);
}

/**
 * The policy is evaluated once for each service account of the pod's namespace, and only the pod's own account matches.
 */
function policyObjects(apiVersion: string): object[] {
  const isOwn = 'params.metadata.name == object.spec.?serviceAccountName.orValue("")';
  const hasRole = `params.metadata.?annotations[?${cel(ROLE_ANNOTATION)}].orValue("") != ""`;
  const policy = {
    paramKind: { apiVersion: 'v1', kind: 'ServiceAccount' },
    matchConstraints: {
      resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
    },
    matchConditions: [{ name: 'account-has-role', expression: `${isOwn} && ${hasRole}` }],
    failurePolicy: 'Fail',
    // The policy runs again after the webhooks, so that the sidecars that they add get the role too.
    reinvocationPolicy: 'IfNeeded',
    // ApplyConfiguration would reject a pod that repeats a variable or a port.
    mutations: [volumePatch(), ...['initContainers', 'containers'].map(containerPatch)].map((expression) => ({
      patchType: 'JSONPatch',
      jsonPatch: { expression },
    })),
  };
  const binding = { policyName: NAME, paramRef: { selector: {}, parameterNotFoundAction: 'Allow' } };
  return [
    { apiVersion, kind: 'MutatingAdmissionPolicy', metadata: { name: NAME }, spec: policy },
    { apiVersion, kind: 'MutatingAdmissionPolicyBinding', metadata: { name: NAME }, spec: binding },
  ];
}

function volumePatch(): string {
  const { volume } = WEB_IDENTITY;
  return [
    `(size(object.spec.?volumes.orValue([])) == 0 ? [${add('"/spec/volumes"', '[]')}] : [])`,
    `(${lacks('object.spec.?volumes', [volume.name])} ? [${add('"/spec/volumes/-"', cel(volume))}] : [])`,
  ].join(' +\n');
}

/**
 * Adds the variables and the mount, unless the container sets them itself. As in EKS, setting one of the two names for
 * the role or the region counts for both.
 */
function containerPatch(list: string): string {
  const skipped = `object.metadata.?annotations[?${cel(SKIP_ANNOTATION)}].orValue("").split(",").map(s, s.trim())`;
  const where = (condition: string, path: string, added: string) =>
    `object.spec.?${list}.orValue([]).transformList(i, c, !(c.name in ${skipped}) && ${condition}, ` +
    `${add(`"/spec/${list}/" + string(i) + "/${path}"`, added)})`;

  const { mount, variables, pairs } = WEB_IDENTITY;
  const role = `{"name": dyn("AWS_ROLE_ARN"), "value": dyn(params.metadata.annotations[${cel(ROLE_ANNOTATION)}])}`;
  const variable = (name: string, added: string) =>
    where(lacks('c.?env', pairs.find((pair) => pair.includes(name)) ?? [name]), 'env/-', added);
  return [
    ...['env', 'volumeMounts'].map((field) => where(`size(c.?${field}.orValue([])) == 0`, field, '[]')),
    variable('AWS_ROLE_ARN', role),
    ...variables(value('region')).map((one) => variable(one.name, cel(one))),
    where(lacks('c.?volumeMounts', [mount.name]), 'volumeMounts/-', cel(mount)),
  ].join(' +\n');
}

function lacks(list: string, names: string[]): string {
  return `!${list}.orValue([]).exists(one, one.name in ${JSON.stringify(names)})`;
}

function add(path: string, added: string): string {
  return `JSONPatch{op: "add", path: ${path}, value: ${added}}`;
}

/** Data as a literal of CEL, whose maps take values of different types only as `dyn`. */
function cel(data: unknown): string {
  if (Array.isArray(data)) return `[${data.map(cel).join(', ')}]`;
  if (!isMapping(data)) return JSON.stringify(data);
  return `{${Object.entries(data)
    .map(([name, inner]) => `"${name}": dyn(${cel(inner)})`)
    .join(', ')}}`;
}

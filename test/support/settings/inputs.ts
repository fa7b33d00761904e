/** The options and files that give a program some settings, as the arguments of `clusterFile`. */
import { etcdRelease, kubernetesRelease } from '../../../lib/checks/releases';

const OPTIONS = {
  etcd: 'etcd',
  'kube-apiserver': 'apiServer',
  'kube-controller-manager': 'controllerManager',
  'kube-scheduler': 'scheduler',
  kubelet: 'kubelet',
};

export const HEADERS = {
  kubelet: { apiVersion: 'kubelet.config.k8s.io/v1beta1', kind: 'KubeletConfiguration' },
  'kube-scheduler': { apiVersion: 'kubescheduler.config.k8s.io/v1', kind: 'KubeSchedulerConfiguration' },
};

/**
 * What a bare node cannot judge. The first are no settings; the others are about the machine, whose cgroups and kernel
 * settings are not those of a real node.
 */
const NOT_COMPARABLE = /^(help|version|write-config-to)$|^conntrack-|^fail-?(cgroup|swap)|^cgroup-?root$/i;

export const isComparable = (name) => !NOT_COMPARABLE.test(name);

export function releaseOf(program, minor) {
  return program === 'etcd' ? etcdRelease(5) : kubernetesRelease(minor);
}

export function withFlags(program, flags) {
  return [program === 'kube-proxy' ? { addons: { kubeProxy: { flags } } } : { [OPTIONS[program]]: { flags } }, {}];
}

/** A file of the user's, which a flag names. */
export function withFile(program, flag, document, flags = {}) {
  const [options] = withFlags(program, { [flag]: '/opt/team/file.yaml', ...flags });
  return [{ ...options, files: [{ path: '/opt/team/file.yaml', source: 'file.yaml' }] }, { 'file.yaml': document }];
}

/** `fields` go into the program's own configuration file. */
export function withFields(program, fields) {
  const document = { ...HEADERS[program], ...fields };
  if (program === 'kubelet') return [{ kubelet: { configFile: 'file.yaml' } }, { 'file.yaml': document }];
  const clientConnection = { kubeconfig: '/etc/kubernetes/scheduler.conf', ...fields.clientConnection };
  return withFile(program, 'config', { ...document, clientConnection });
}

/** The dotted path and the type of each plain field of a program's configuration file. */
export function fieldsOf(program, minor) {
  const walk = (shape, path) => {
    if (typeof shape === 'string') return [[path.join('.'), shape]];
    return Array.isArray(shape) || shape['*']
      ? []
      : Object.entries(shape).flatMap(([name, one]) => walk(one, [...path, name]));
  };
  const { apiVersion, kind } = HEADERS[program] ?? {};
  return kind ? walk(kubernetesRelease(minor).configuration(apiVersion, kind), []) : [];
}

/** A document from values by their dotted paths. */
export function nested(values) {
  const document = {};
  for (const [path, value] of Object.entries(values)) {
    const steps = path.split('.');
    steps.slice(0, -1).reduce((parent, step) => (parent[step] ??= {}), document)[steps.at(-1)] = value;
  }
  return document;
}

/** Each gives a function that makes a case from its name, its settings and the finding that refuses it, if one does. */
export const flagCases = (program) => (name, flags, refusal) => [name, ...withFlags(program, flags), refusal];
export const fieldCases = (program) => (name, fields, refusal) => [name, ...withFields(program, fields), refusal];

import { etcdVersion } from '../../plan/components/etcd';
import { Flags } from '../../plan/flags';
import type { ClusterSpec } from '../../spec/cluster-spec';
import { minorOf } from '../../spec/values';
import type { Consumer, NodeView } from '../node-view';
import { etcdRelease, kubernetesRelease, type Release } from '../releases';
import { apiServer } from './api-server';
import { component, gatePrefixes } from './common';
import { controller } from './controller';
import { controllerManager } from './controller-manager';
import { etcd } from './etcd';
import { judge } from './judge';
import { kubeProxy } from './kube-proxy';
import { kubelet } from './kubelet';
import { kubeletResources } from './kubelet-resources';
import type { Rules } from './rule';
import { runtimeConfig } from './runtime-config';
import { scheduler } from './scheduler';
import type { Setting } from './settings';
import { fromFiles, fromFlags, fromVariables } from './sources';

const RULES: Partial<Record<string, Rules[]>> = {
  etcd: [etcd],
  'kube-apiserver': [component, gatePrefixes(true), apiServer, runtimeConfig],
  'kube-controller-manager': [component, gatePrefixes(true), controller, controllerManager],
  'kube-scheduler': [component, gatePrefixes(true), controller, scheduler],
  kubelet: [component, gatePrefixes(false), kubelet, kubeletResources],
};

/**
 * Checks that each setting of our programs exists in the chosen release, has a value that it takes, and fits the other
 * settings.
 */
export function checkSettings(node: NodeView, spec: ClusterSpec): void {
  const kubernetes = kubernetesRelease(spec.version.minor);
  for (const consumer of node.consumers.filter(({ isOurs }) => isOurs)) {
    const { name, flags, file } = consumer;
    const release = name === 'etcd' ? etcdRelease(minorOf(etcdVersion(spec.etcd?.version))) : kubernetes;
    const rules = RULES[name];
    if (rules) {
      const given = settingsOf(node, consumer, release, spec);
      judge({ name, release, rules, given, key: file.origin.key }, node, spec);
      continue;
    }
    // An option that stands for a flag is ours to get right.
    for (const { name: flag, key = [] } of flags.filter((one) => one.key?.[1] === 'flags'))
      node.findings.report(
        'not-checked',
        key,
        `${name} --${flag} is not checked: we have no table of that program's flags.`,
      );
  }

  if (node.plan.kind === 'masters' && spec.addons.kubeProxy?.enabled !== false) checkKubeProxy(node, spec, kubernetes);
}

/** kube-proxy is an add-on, and so is not among a node's programs. */
function checkKubeProxy(node: NodeView, spec: ClusterSpec, release: Release): void {
  const [name, key] = ['kube-proxy', ['addons', 'kubeProxy']];
  const flags = new Flags(name, { findings: node.findings, owner: name });
  const given = fromFlags(flags.accept(spec.addons.kubeProxy?.flags, [...key, 'flags']).given);
  judge({ name, release, rules: [component, gatePrefixes(false), kubeProxy], given, key }, node, spec);
}

function settingsOf(node: NodeView, consumer: Consumer, release: Release, spec: ClusterSpec): Setting[] {
  const { name, container } = consumer;
  // The log wrapper's own flags come before the executable, with one dash.
  const own = container && new Set(container.words.map((word) => /^--([^=]*)=/.exec(word)?.[1]));
  const flags = consumer.flags.filter((flag) => own?.has(flag.name) ?? true);
  const others = name === 'etcd' ? fromVariables(spec.etcd?.env, ['etcd', 'env']) : fromFiles(node, consumer, release);
  return [...others, ...fromFlags(flags, container?.definition)];
}

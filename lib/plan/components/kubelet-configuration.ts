import { PATHS, PORTS, value } from '../../protocol/conventions';
import { addressAt } from '../../spec/cidr';
import { isMapping, type Mapping } from '../../spec/data';
import { WorkerJoin } from '../../spec/options';
import type { NodeBuilder } from '../node-builder';
import { reservations } from '../reservations';

export const CONFIG_KEY = ['kubelet', 'configFile'];

/** Ours, with the user's file on top, field by field. */
export function kubeletConfiguration(node: NodeBuilder): Mapping {
  const { network } = node.spec;
  const x509 = { clientCAFile: node.authority('cluster') };
  const ours = {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    staticPodPath: PATHS.manifests,
    cgroupDriver: 'systemd',
    port: PORTS.kubelet,
    authentication: { anonymous: { enabled: false }, webhook: { enabled: true }, x509 },
    authorization: { mode: 'Webhook' },
    // Only then does kubelet get its certificate in the background, instead of waiting for its own static pod.
    rotateCertificates: node.kind !== 'workers' || node.spec.authentication.workerJoin === WorkerJoin.TOKEN,
    ...servingCertificate(node),
  };
  // Who else may call kubelet is the user's choice, which the checks warn of.
  const fixed = { ...ours, authentication: { x509 }, authorization: {} };
  const defaults = {
    clusterDNS: [addressAt(network.serviceCidr, 10)],
    clusterDomain: network.clusterDomain,
    // The stub resolver in /etc/resolv.conf is on the host's loopback, which pods cannot reach.
    resolvConf: '/run/systemd/resolve/resolv.conf',
    readOnlyPort: 0,
  };
  const given = usersConfiguration(node);
  reportChanges(node, fixed, given);
  const flags = node.kubelet.flags.given.map(({ name, value }): [string, string] => [name, value]);
  const reserved = reservations(node.machine.instanceType, node.isMaster, [...Object.entries(given), ...flags]);
  return merged(merged({ ...ours, ...defaults, ...reserved }, given), fixed);
}

/** A master's address is known at deploy, so `kubectl logs` works on it before any controller does. */
function servingCertificate(node: NodeBuilder): object {
  if (!node.isMaster) return { serverTLSBootstrap: true };
  const { certificate, key } = node.certificate('kubelet/server', {
    authority: 'cluster',
    commonName: 'kubelet',
    usages: ['server'],
    names: [value('slot-address')],
  });
  node.agent.kubeletCertificate = certificate;
  return { tlsCertFile: certificate, tlsPrivateKeyFile: key };
}

function usersConfiguration({ spec, local, findings }: NodeBuilder): Mapping {
  const name = spec.kubelet?.configFile;
  const documents = name ? local.yaml(name, CONFIG_KEY)?.values : undefined;
  const [given = {}, second] = documents ?? [];
  if (documents?.length === 0)
    findings.report('input-ignored', CONFIG_KEY, `${name} is empty. Fill it, or drop the key.`);
  if (second !== undefined) {
    const message = `${name} has a second document, but kubelet has one configuration. Remove the --- line.`;
    findings.report('yaml-invalid', CONFIG_KEY, message);
  }
  if (isMapping(given)) return given;
  findings.report('value-invalid', CONFIG_KEY, `${name} must hold a KubeletConfiguration.`);
  return {};
}

function reportChanges({ spec, findings }: NodeBuilder, fixed: Mapping, given: Mapping): void {
  const name = spec.kubelet?.configFile;
  for (const field of changedFields(fixed, given)) {
    // kubeadm's file turns it on, and one file serves every kind of node.
    if (field === 'rotateCertificates' && given[field] === true) {
      const message = `${field} in ${name} is left off on workers that join by IAM, since they have no client certificate.`;
      findings.report('input-ignored', CONFIG_KEY, message);
    } else {
      findings.report('keys-conflict', CONFIG_KEY, `${name} changes ${field}, which the boot depends on. Remove it.`);
    }
  }
}

/** The dotted paths of those fields of `fixed` that `given` has another value for. */
function changedFields(fixed: Mapping, given: Mapping): string[] {
  return Object.entries(fixed).flatMap(([field, ours]) => {
    const theirs = given[field];
    if (isMapping(ours) && isMapping(theirs)) return changedFields(ours, theirs).map((inner) => `${field}.${inner}`);
    // To kubelet, an empty value is no value.
    return [ours, undefined, null, '', 0].includes(theirs) ? [] : field;
  });
}

function merged(base: Mapping, top: Mapping): Mapping {
  const entries = Object.entries(top).map(([field, value]): [string, unknown] => {
    const [below, above] = [base[field], value ?? {}];
    return [field, isMapping(below) && isMapping(above) ? merged(below, above) : value];
  });
  return { ...base, ...Object.fromEntries(entries) };
}

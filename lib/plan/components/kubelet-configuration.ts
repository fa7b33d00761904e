import { PATHS, PORTS, value } from '../../protocol/conventions';
import { addressAt } from '../../spec/cidr';
import { instanceTypesOf } from '../../spec/cluster-spec';
import { isMapping, type Mapping } from '../../spec/data';
import type { Key } from '../../spec/findings';
import { WorkerJoin } from '../../spec/options';
import { merged } from '../merge';
import type { NodeBuilder } from '../node-builder';
import { reservations } from '../reservations';

interface ConfigFile {
  readonly name: string;
  readonly key: Key;
}

/** The cluster's file, and then the group's. */
export function configFilesOf({ spec, workers }: NodeBuilder): ConfigFile[] {
  const layers = [{ options: spec, key: [] }, ...(workers ? [workers] : [])];
  return layers.flatMap(({ options: { kubelet }, key }) =>
    kubelet?.configFile ? { name: kubelet.configFile, key: [...key, 'kubelet', 'configFile'] } : [],
  );
}

/** Our KubeletConfiguration, with the user's files on top, field by field. */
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
    // Only with rotation on does kubelet get its certificate in the background. Otherwise it would wait for the API
    // server, which is its own static pod.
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
  const given = configFilesOf(node).reduce<Mapping>((below, file) => {
    const layer = usersConfiguration(node, file);
    reportChanges(node, file, fixed, layer);
    return merged(below, layer);
  }, {});
  const flags = node.kubelet.flags.given.map(({ name, value }): [string, string] => [name, value]);
  const reserved = reservations(instanceTypesOf(node.machine), node.isMaster, [...Object.entries(given), ...flags]);
  return merged(merged({ ...ours, ...defaults, ...reserved }, given), fixed);
}

/**
 * Seeds kubelet's serving certificate. A master's address is known at deploy, so `kubectl logs` works on it before any
 * controller runs.
 */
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

function usersConfiguration({ local, findings }: NodeBuilder, { name, key }: ConfigFile): Mapping {
  const documents = local.yaml(name, key)?.values;
  const [given = {}, second] = documents ?? [];
  if (documents?.length === 0) findings.report('input-ignored', key, `${name} is empty. Fill it, or drop the key.`);
  if (second !== undefined) {
    const message = `${name} has a second document, but kubelet has one configuration. Remove the --- line.`;
    findings.report('yaml-invalid', key, message);
  }
  if (isMapping(given)) return given;
  findings.report('value-invalid', key, `${name} must hold a KubeletConfiguration.`);
  return {};
}

function reportChanges({ findings }: NodeBuilder, { name, key }: ConfigFile, fixed: Mapping, given: Mapping): void {
  for (const field of changedFields(fixed, given)) {
    // kubeadm's file turns it on, and one file serves every kind of node.
    if (field === 'rotateCertificates' && given[field] === true) {
      const message = `${field} in ${name} is left off on workers that join by IAM, since they have no client certificate.`;
      findings.report('input-ignored', key, message);
    } else {
      findings.report('keys-conflict', key, `${name} changes ${field}, which the boot depends on. Remove it.`);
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

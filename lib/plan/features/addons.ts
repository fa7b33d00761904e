import { yaml } from '../../protocol/content';
import { value } from '../../protocol/conventions';
import { readDocuments } from '../../spec/assets';
import { addressAt } from '../../spec/cidr';
import { type Mapping, selectMappings } from '../../spec/data';
import { keyed } from '../../spec/findings';
import { PodNetwork } from '../../spec/options';
import { mapStrings } from '../../spec/placeholders';
import { Flags, formatFlag } from '../flags';
import type { Feature, NodeBuilder } from '../node-builder';
import { IMAGES } from '../pins';

/** kube-proxy, Flannel and the static pods use the host, which a cluster's default PodSecurity level may forbid. */
const PRIVILEGED_SYSTEM_NAMESPACE = {
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: 'kube-system', labels: { 'pod-security.kubernetes.io/enforce': 'privileged' } },
};

/** Each of ours reaches the API through the load balancer, so none waits for a ClusterIP. */
export const addons: Feature = (node) => {
  if (!node.isMaster) return;
  node.objects.push(PRIVILEGED_SYSTEM_NAMESPACE);
  const objects = [...kubeProxy(node), ...flannel(node), ...coreDns(node), ...usersObjects(node)];
  // By version, so that only a master that is already upgraded applies the new kube-proxy.
  const path = `/etc/kubeseed/addons/${node.spec.version.text}.yaml`;
  const key = node.spec.addons.manifests && ['addons', 'manifests'];
  node.agent.addons = node.addFile(path, yaml(...objects), { live: 'addons', key });
};

/** The objects of `assets/manifests/NAME.yaml`, with each `@WORD@` filled in. */
function manifest(name: string, words: Record<string, string>): Mapping[] {
  const all: Record<string, string> = { ENDPOINT: value('endpoint'), ...words };
  return mapStrings(readDocuments(name), (text) => text.replace(/@(\w+)@/g, (_, word: string) => all[word] ?? ''));
}

function kubeProxy(node: NodeBuilder): Mapping[] {
  const { addons, network, version } = node.spec;
  const {
    enabled = true,
    image = node.image(`registry.k8s.io/kube-proxy:v${version.text}`),
    flags,
  } = addons.kubeProxy ?? {};
  if (!enabled) return [];
  const args = new Flags('kube-proxy', node)
    .accept(flags, ['addons', 'kubeProxy', 'flags'])
    .fix({ 'cluster-cidr': network.podCidr, 'hostname-override': '$(NODE_NAME)' })
    // The default is to become nftables, which would leave the old mode's rules behind on running nodes.
    .suggest({ 'proxy-mode': 'iptables' })
    .resolve();
  const objects = manifest('kube-proxy', { IMAGE: image });
  for (const container of selectMappings(objects, '*.spec.template.spec.containers.*'))
    container.args = args.map(formatFlag);
  return objects;
}

function flannel(node: NodeBuilder): Mapping[] {
  if (node.spec.addons.podNetwork !== PodNetwork.FLANNEL) return [];
  return manifest('flannel', {
    IMAGE: node.image(IMAGES.flannel),
    PLUGIN_IMAGE: node.image(IMAGES.flannelPlugin),
    POD_CIDR: node.spec.network.podCidr,
  });
}

function coreDns(node: NodeBuilder): Mapping[] {
  const { addons, network } = node.spec;
  const { enabled = true, image = node.image(IMAGES.coreDns), replicas = 2 } = addons.coreDns ?? {};
  if (!enabled) return [];
  const objects = manifest('coredns', {
    IMAGE: image,
    CLUSTER_DOMAIN: network.clusterDomain,
    DNS_ADDRESS: addressAt(network.serviceCidr, 10),
  });
  return objects.map((object) =>
    object.kind === 'Deployment' ? { ...object, spec: { replicas, ...(object.spec as object) } } : object,
  );
}

function usersObjects({ spec, local, findings }: NodeBuilder): unknown[] {
  return keyed(spec.addons.manifests, 'addons', 'manifests').flatMap(([name, key]) => {
    const documents = local.yaml(name, key)?.values;
    if (!documents) return [];
    if (documents.length === 0) findings.report('input-ignored', key, `${name} holds no object. Fill it, or drop it.`);
    if (selectMappings(documents, '*').filter(({ apiVersion, kind }) => apiVersion && kind).length < documents.length) {
      findings.report(
        'value-invalid',
        key,
        `${name} has a document without apiVersion and kind. Give only Kubernetes objects.`,
      );
    }
    return documents;
  });
}

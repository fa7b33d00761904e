import type { PlannedFile } from '../plan/model';
import { isInline, parseContent } from '../protocol/content';
import { isManifest, PORTS } from '../protocol/conventions';
import { isMapping, selectMappings, selectStrings } from '../spec/data';
import { parseImage } from '../spec/image-reference';
import { YamlError } from '../spec/yaml';
import type { NodeView } from './node-view';
import { checkStaticPod } from './objects/static-pod';
import { type Pod, textAt } from './pod-view';

/** Where a pod names an object that only the API server has. */
const API_OBJECTS: Record<string, string[]> = {
  ConfigMap: ['volumes.*.configMap.name', 'volumes.*.projected.sources.*.configMap.name', ...inContainers('configMap')],
  Secret: [
    'volumes.*.secret.secretName',
    'volumes.*.projected.sources.*.secret.name',
    'imagePullSecrets.*.name',
    ...inContainers('secret'),
  ],
  'service account': ['serviceAccountName', 'serviceAccount'],
  'service account token': ['volumes.*.projected.sources.*.serviceAccountToken.path'],
  PersistentVolumeClaim: ['volumes.*.persistentVolumeClaim.claimName'],
  ResourceClaim: ['resourceClaims.*.name'],
};

/** The ports that our programs take without a manifest saying so. */
const UNDECLARED_PORTS: Partial<Record<string, number[]>> = {
  etcd: [PORTS.etcdClient, PORTS.etcdPeer, PORTS.etcdMetrics],
  kubelet: [PORTS.kubelet, PORTS.kubeletHealth],
  'aws-iam-authenticator': [PORTS.authenticatorHealth],
  'kubeseed-login': [PORTS.tokenWebhook],
};

function inContainers(kind: string): string[] {
  return ['containers', 'initContainers'].flatMap((list) => [
    `${list}.*.env.*.valueFrom.${kind}KeyRef.name`,
    `${list}.*.envFrom.*.${kind}Ref.name`,
  ]);
}

/** Checks that every file in the manifests folder is one pod, which can start without an API server. */
export function checkPods(node: NodeView): void {
  for (const file of node.plan.files.filter(({ path }) => isManifest(path))) checkManifest(node, file);

  const names = new Map<string, Pod>();
  const ports = new Map(
    node.plan.programs.flatMap(({ name }) => UNDECLARED_PORTS[name]?.map((port) => [`${port}/TCP`, name]) ?? []),
  );
  // Our pods come first, so that a clash is reported on the user's.
  const isOurs = ({ file }: Pod) => node.consumers.some((one) => one.file === file && one.isOurs);
  for (const pod of [...node.pods.filter(isOurs), ...node.pods.filter((one) => !isOurs(one))]) {
    const { path, origin } = pod.file;
    const id = `${pod.namespace}/${pod.name}`;
    const namesake = names.get(id)?.file.path;
    if (namesake && namesake !== path) {
      const message = `${path} and ${namesake} both hold the pod ${id}, and kubelet reads every file there. Remove or rename one.`;
      node.findings.report('pod-name-conflict', origin.key, message);
    }
    names.set(id, pod);

    for (const port of namesake ? [] : hostPortsOf(pod)) {
      const holder = ports.get(port);
      if (holder)
        node.findings.report(
          'port-conflict',
          origin.key,
          `${pod.name} and ${holder} both take the host's port ${port}. Give one another port.`,
        );
      ports.set(port, pod.name);
    }
    checkIndependence(node, pod);
  }
}

function checkManifest(node: NodeView, file: PlannedFile): void {
  const { path, origin, content } = file;
  if (!isInline(content)) {
    const message = `${path} is only read at deploy, so its pod is not checked and its images are not mirrored.`;
    if (content.kind !== 'unreadable') node.findings.report('not-checked', origin.key, message);
    return;
  }
  const report = (fault: string) => node.findings.report('manifest-invalid', origin.key, `${path} ${fault}.`);
  const documents = parseContent(content) ?? [];
  if (documents instanceof YamlError) {
    report(`${documents.message.replace(/\.$/, '')} (at ${documents.position})`);
    return;
  }
  const [document] = documents;
  if (documents.length > 1) {
    report(`holds ${documents.length} documents, of which kubelet reads one. Give each pod its own file`);
  } else if (isMapping(document) && document.kind === 'Pod') {
    checkStaticPod(node, file, document);
  } else {
    report(
      `holds ${textAt(document, 'kind') || 'something'}, not a Pod. kubelet reads every file there, so move it out`,
    );
  }
}

function hostPortsOf({ spec }: Pod): string[] {
  return selectMappings(spec, 'containers.*.ports.*').flatMap((port) => {
    const number = Number(port.hostPort ?? (spec.hostNetwork === true ? port.containerPort : 0));
    return number ? `${number}/${textAt(port, 'protocol') || 'TCP'}` : [];
  });
}

function checkIndependence({ findings, plan }: NodeView, { name, spec, containers, file }: Pod): void {
  const { key } = file.origin;
  for (const [kind, fields] of Object.entries(API_OBJECTS)) {
    for (const object of fields.flatMap((field) => selectStrings(spec, field)).filter(Boolean)) {
      const message = `The static pod ${name} refers to the ${kind} ${object}, but it starts without the API server.`;
      findings.report('pod-needs-api', key, `${message} Seed a file under files, and mount it as a hostPath.`);
    }
  }
  if (spec.hostNetwork !== true) {
    findings.report(
      'pod-needs-network',
      key,
      `The static pod ${name} cannot start before the pod network does. Set hostNetwork: true.`,
    );
  }

  const isMirrored = plan.files.some(({ content }) => content.kind === 'image');
  for (const { definition } of isMirrored ? containers : []) {
    const image = textAt(definition, 'image');
    const policy = textAt(definition, 'imagePullPolicy') || (parseImage(image)?.version === 'latest' ? 'Always' : '');
    if (policy === 'Always') {
      const message = `${name} pulls ${image} at every start, although the store has it. Set imagePullPolicy: IfNotPresent.`;
      findings.report('image-pulled-at-boot', key, message);
    }
  }
}

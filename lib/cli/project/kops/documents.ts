/** Reads kops's YAML, as `kops get --output yaml` writes it. */
import { basename, dirname } from 'node:path';
import { Findings, formatFinding, hasErrors } from '../../../spec/findings';
import { LocalFiles } from '../../../spec/local-files';
import { Places } from '../../../spec/yaml/places';
import { Failure } from '../../failure';
import { Setting } from './setting';

const API_VERSIONS = ['kops.k8s.io/v1alpha2', 'kops/v1alpha2'];
const CLUSTER_LABEL = 'kops.k8s.io/cluster';
const EXPORT = 'Export the cluster with: kops get --name NAME --output yaml';
const RENDER = 'If the file is a template, import what kops toolbox template makes of it.';

export interface KopsDocuments {
  readonly cluster: Setting;
  readonly groups: readonly Setting[];
  /** The root of each document, in the order of the files. */
  readonly all: readonly Setting[];
}

export function readKopsFiles(files: readonly string[]): KopsDocuments {
  const all = files.flatMap(documentsIn);
  // The output in JSON is one list.
  const objects = all.flatMap((one) => (one.items.length > 0 ? one.items : [one]));
  const ofKind = (kind: string) => objects.filter((one) => one.get('kind').text === kind);
  const [[cluster, second], groups] = [ofKind('Cluster'), ofKind('InstanceGroup')];
  if (!cluster) throw new Failure(`There is no kops Cluster in ${files.join(', ')}. ${EXPORT}`);
  if (second) throw new Failure(`${second.at} has a second Cluster, after ${cluster.at}. Import one at a time.`);

  for (const object of [cluster, ...groups]) expectReadable(object);
  expectOneCluster(cluster, groups);
  for (const other of objects.filter((one) => one !== cluster && !groups.includes(one))) {
    if (other.get('kind').text === 'SSHCredential')
      other.leave('not supported', 'Nodes have no SSH. Use Session Manager.');
    else
      other.leave(
        'not supported',
        'It is neither a Cluster nor an InstanceGroup. A Kubernetes object can go in addons.manifests.',
      );
  }
  return { cluster, groups, all };
}

export function nameOf(object: Setting): string {
  const name = object.get('metadata.name').text;
  if (!name) throw new Failure(`${object.at} has an object without metadata.name. Give it one.`);
  return name;
}

function documentsIn(file: string): Setting[] {
  const findings = new Findings();
  const parsed = new LocalFiles(dirname(file), findings).yaml(basename(file), [], 'literal');
  if (!parsed || hasErrors(findings.list())) {
    const hint = findings.list().some(({ code }) => code === 'yaml-invalid') ? [RENDER] : [];
    throw new Failure([...findings.list().map((one) => formatFinding(one, one.at ?? file)), ...hint].join('\n'));
  }

  return parsed.documents.map((document, index) => {
    const places = new Places(document);
    return new Setting(parsed.values[index], (key) => `${file}:${parsed.position(places.offsetOf(key))}`);
  });
}

function expectReadable(object: Setting): void {
  const apiVersion = object.get('apiVersion');
  if (!API_VERSIONS.some((one) => one === apiVersion.text))
    throw new Failure(`${apiVersion.at} The apiVersion has to be ${API_VERSIONS[0]}. ${EXPORT}`);
  if (object.get('spec').fields.length === 0)
    throw new Failure(`${object.at} ${nameOf(object)} has no spec. ${EXPORT}`);
}

function expectOneCluster(cluster: Setting, groups: readonly Setting[]): void {
  const provider = cluster.get('spec.cloudProvider');
  if (provider.isSet && provider.text !== 'aws') throw new Failure(`${provider.at} The cluster is not on AWS.`);
  for (const group of groups) {
    const owner = group.get('metadata.labels').fields.find(({ name }) => name === CLUSTER_LABEL);
    if (owner && owner.text !== nameOf(cluster))
      throw new Failure(
        `${owner.at} ${nameOf(group)} belongs to another cluster than ${nameOf(cluster)}. Leave it out.`,
      );
    const first = groups.find((one) => nameOf(one) === nameOf(group));
    if (first && first !== group)
      throw new Failure(`${group.at} repeats the group ${nameOf(group)} of ${first.at}. Keep one.`);
  }
}

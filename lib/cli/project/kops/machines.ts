/** The masters, the API-server-only nodes, and what any instance group says of its machines. */
import type { Import } from './context';
import { Section } from './draft';
import type { Group } from './groups';
import { leaveServersKubelet } from './kubelet';
import type { Setting } from './setting';
import type { Target } from './target';

const COPIED = [
  ['machineType', 'instanceType', 'text'],
  ['rootVolumeSize', 'rootVolumeGiB', 'integer'],
  ['rootVolumeThroughput', 'rootVolumeThroughput', 'integer'],
  ['rootVolumeEncryptionKey', 'rootVolumeKeyArn', 'text'],
] as const;

/** Settings of a group, the value that we have too, and how to say so. */
const USUAL = [
  ['rootVolumeType', 'gp3', 'Root volumes are gp3.'],
  ['rootVolumeEncryption', 'true', 'Root volumes are encrypted.'],
  ['associatePublicIp', 'false', 'Nodes have no public address.'],
  ['instanceMetadata.httpTokens', 'required', 'The metadata service requires a token.'],
  ['instanceMetadata.httpPutResponseHopLimit', '1', "Only pods on the host's network reach the metadata service."],
  ['manager', 'CloudGroup', 'Each group is an Auto Scaling group.'],
] as const;

/** All masters are alike, and so are all API-server-only nodes, whereas kops has a group for each zone. */
export function importServers(context: Import): void {
  const { groups, draft, target } = context;
  for (const kind of ['masters', 'apiServers'] as const) {
    const members = groups.filter((group) => group.kind === kind);
    const [first] = members;
    if (!first) continue;
    const section = new Section({ ...(draft.get(kind) as object | undefined) }, `${kind}.`);
    const sizes = (field: string) => members.map(({ spec }) => spec.get(field));
    const total = (field: string) => sizes(field).reduce((sum, size) => sum + (size.integer ?? 1), 0);
    const numbers = (field: string) => sizes(field).filter((size) => size.integer !== undefined);
    if (kind === 'masters') {
      section.set('count', total('minSize'), ...numbers('minSize'), ...numbers('maxSize'));
    } else {
      section.set('min', total('minSize'), ...numbers('minSize'));
      section.set('max', Math.max(total('maxSize'), total('minSize')), ...numbers('maxSize'));
    }

    for (const group of members) {
      leaveDifferences(group, first);
      importMachine(group, section, context);
      leaveServersKubelet(group.spec.get('kubelet'), context);
      for (const place of ['subnets', 'zones'])
        for (const item of group.spec.get(place).items) item.carry("the cluster's zones");
    }
    if (kind === 'masters') importMasterLabels(members, section, target);
    draft.set(kind, section.options);
  }
}

function leaveDifferences({ spec }: Group, first: Group): void {
  for (const field of [...COPIED.map(([name]) => name), 'image'])
    if (spec.get(field).text !== first.spec.get(field).text)
      spec.get(field).leave('not supported', `All ${first.kind} are alike, and they follow the first such group.`);
}

function importMasterLabels(masters: readonly Group[], section: Section, target: Target): void {
  const labels = masters.flatMap(({ spec }) => spec.get('nodeLabels').fields);
  for (const label of labels) {
    const isShared =
      labels.filter(({ name, text }) => name === label.name && text === label.text).length === masters.length;
    if (isShared) importLabel(label, section, target);
    else label.leave('not supported', 'All masters have the same labels.');
  }
}

export function importLabel(label: Setting, section: Section, target: Target): void {
  if (label.text === undefined) return;
  const [error] = target.errorsOf({ masters: { labels: { [label.name]: label.text } } });
  if (!error) section.setEntry('labels', label.name, label.text, label);
  else if (label.name === 'kops.k8s.io/instancegroup')
    label.leave(
      'obsolete',
      "A worker has its group's name in node.kubernetes.io/group. Change the selectors of your pods.",
    );
  else
    label.leave(
      'not supported',
      'A kubelet may not give its own Node this label. Choose a name outside kubernetes.io and k8s.io.',
    );
}

export function importMachine({ object, spec }: Group, section: Section, { spec: cluster }: Import): void {
  for (const setting of [object.get('metadata.name'), spec.get('role')]) setting.carry(section.keyOf('').slice(0, -1));
  for (const [field, option, type] of COPIED)
    if (!spec.get(field).isAccountedFor) section.copy(spec.get(field), option, type);
  for (const [field, value, words] of USUAL)
    spec.get(field).leave(spec.get(field).spelled === value ? 'already the default' : 'not supported', words);
  importImage(spec.get('image'), section);

  const tags = cluster.get('cloudLabels').fields;
  for (const tag of spec.get('cloudLabels').fields) {
    if (tags.some(({ name, text }) => name === tag.name && text === tag.text))
      tag.leave('already the default', 'The whole cluster has this tag.');
    else if (/^(k8s|kubernetes)\.io\/cluster/.test(tag.name))
      tag.leave('obsolete', 'Each group gets the tags that the controllers and the autoscaler need.');
  }
  spec
    .get('cloudLabels')
    .leave('not supported', 'tags are for the whole cluster. In code, tag one group with Tags.of().');
  spec.get('iam').leave('not supported', "Give a worker group the profile's role in roleArn.");
  spec.get('additionalUserData').leave('not supported', 'Nodes take no user data of yours. Use files and units.');
}

function importImage(image: Setting, section: Section): void {
  const { text } = image;
  if (text === undefined || image.isAccountedFor) return;
  if (/ubuntu.*(noble|24\.04)/.test(text)) {
    image.leave('already the default', 'Nodes run Ubuntu 24.04, from the image that is current at the first deploy.');
  } else if (/^(ami-\w+|ssm:\/.*)$/.test(text)) {
    image.carry(
      section.keyOf('image'),
      'Check that it has what docs/configuration.md asks of an image, or remove it for Ubuntu 24.04.',
    );
    section.set('image', text.replace(/^ssm:/, ''));
  } else {
    image.leave(
      'not supported',
      'An image is not looked up by its name, so the nodes get Ubuntu 24.04. For another, give its ID.',
    );
  }
}

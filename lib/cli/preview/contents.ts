/** The IAM mappings and the objects of a plan. */
import type { Addon, NodePlan } from '../../plan/model';
import { ADDON_FILES, staysOnRemoval } from '../../protocol/addons';
import { documentOf, parseContent } from '../../protocol/content';
import { PATHS } from '../../protocol/conventions';
import { isMapping, type Mapping, select, selectMappings, selectStrings } from '../../spec/data';
import { unlisted } from '../../spec/objects';
import { differences, numbered } from './differences';
import type { Change } from './model';
import { topicOfObject } from './topics';

const MAPPINGS = '/srv/kubernetes/aws-iam-authenticator/config.yaml';

export function mappingChanges(before: NodePlan, after: NodePlan): Change[] {
  return differences(mappingsOf(before), mappingsOf(after)).map((one) => ({
    topic: 'access',
    type: 'mapping',
    ...one,
  }));
}

function mappingsOf({ files }: NodePlan) {
  const documents = files.filter(({ path }) => path === MAPPINGS).map(({ content }) => documentOf(content));
  const entries = ['mapRoles', 'mapUsers'].flatMap((list) => selectMappings(documents, `*.server.${list}.*`));
  return numbered(
    entries.map(({ roleARN, userARN, username, groups }) => [String(roleARN ?? userARN), { username, groups }]),
  );
}

/** Of an object, only its name is shown, and whom a binding gives which role. */
export function objectChanges(before: NodePlan, after: NodePlan): Change[] {
  return differences(objectsOf(before), objectsOf(after)).flatMap(({ action, from, to }): Change[] => {
    const [sides, latest] = [[from?.object, to?.object].filter(isMapping), to ?? from];
    if (!latest) return [];
    const object = identityOf(latest.object);
    return [
      {
        topic: sides.some((one) => topicOfObject(one) === 'access') ? 'access' : 'other',
        type: 'object',
        action,
        name: nameOf(object),
        object,
        from: from && grantOf(from.object),
        to: to && grantOf(to.object),
        note: action === 'removed' && latest.isAddon ? noteOnRemoval(latest.object) : undefined,
      },
    ];
  });
}

function objectsOf({ files, addons }: NodePlan) {
  const atBoot = files.filter(({ path }) => path === PATHS.objects).map(({ content }) => parseContent(content));
  const found = [
    ...selectMappings(atBoot, '*.*').map((object) => ({ object, isAddon: false })),
    ...addons
      .flatMap((one) => [...one.objects.flatMap(unlisted), ...chartOf(one)])
      .map((object) => ({ object, isAddon: true })),
  ];
  const groupOf = ({ apiVersion }: Mapping) => String(apiVersion).replace(/[^/]*$/, '');
  return numbered(found.map((one) => [`${nameOf(identityOf(one.object))} ${groupOf(one.object)}`, one]));
}

/** What a chart renders is known only on a master, so it counts as one object. */
function chartOf({ chart }: Addon): Mapping[] {
  if (!chart) return [];
  const { name, namespace } = chart.release;
  // Another Helm is no change of the chart.
  return [
    { kind: 'Chart', metadata: { name, namespace }, ...chart, files: { ...chart.files, [ADDON_FILES.helm]: null } },
  ];
}

function noteOnRemoval(object: Mapping): string {
  const [annotations] = selectMappings(object, 'metadata.annotations');
  return staysOnRemoval(String(object.kind), annotations) ? 'stays in the cluster until you delete it' : 'is deleted';
}

function identityOf(object: Mapping) {
  const [[name = '(no name)'], [namespace]] = [
    selectStrings(object, 'metadata.name'),
    selectStrings(object, 'metadata.namespace'),
  ];
  return { kind: String(object.kind), namespace, name };
}

function nameOf({ kind, namespace, name }: Mapping): string {
  return `${String(kind)} ${[namespace, name].filter(Boolean).join('/')}`;
}

function grantOf(object: Mapping): Mapping | undefined {
  const [role] = select(object, 'roleRef').filter(isMapping);
  if (!role || !/^(Cluster)?RoleBinding$/.test(String(object.kind))) return undefined;
  return { role: nameOf(role), subjects: selectMappings(object, 'subjects.*').map(nameOf) };
}

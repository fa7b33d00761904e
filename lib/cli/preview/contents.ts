/** The IAM mappings and the objects of a plan. They are read from its files, which every release's seed has. */
import type { NodePlan } from '../../plan/model';
import { documentOf, parseContent } from '../../protocol/content';
import { isMapping, type Mapping, select, selectMappings, selectStrings } from '../../spec/data';
import { differences, numbered } from './differences';
import type { Change } from './model';
import { topicOfObject } from './topics';

const MAPPINGS = '/srv/kubernetes/aws-iam-authenticator/config.yaml';

/** What the masters apply besides the add-ons: our own bindings and tokens. */
const OWN_OBJECTS = '/etc/kubeseed/objects.yaml';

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
        note: action === 'removed' && latest.isAddon ? 'stays in the cluster until you delete it' : undefined,
      },
    ];
  });
}

function objectsOf({ files }: NodePlan) {
  const found = files
    .filter(({ path, live }) => live === 'addons' || path === OWN_OBJECTS)
    .flatMap(({ content, live }) =>
      unlisted(parseContent(content)).map((object) => ({ object, isAddon: Boolean(live) })),
    );
  const groupOf = ({ apiVersion }: Mapping) => String(apiVersion).replace(/[^/]*$/, '');
  return numbered(found.map((one) => [`${nameOf(identityOf(one.object))} ${groupOf(one.object)}`, one]));
}

/** kubectl takes the items of a List for objects of their own. */
function unlisted(documents: unknown): Mapping[] {
  return selectMappings(documents, '*').flatMap((one) => (Array.isArray(one.items) ? unlisted(one.items) : [one]));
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

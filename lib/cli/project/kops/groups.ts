/** Sorts kops's instance groups into our kinds of node, and finds which of a cluster's entries each one gets. */
import { nameOf } from './documents';
import { type Setting, textsOf } from './setting';

export type Kind = 'masters' | 'apiServers' | 'workers';

export interface Group {
  readonly object: Setting;
  readonly spec: Setting;
  readonly kind: Kind;
  /** How `nodes` names it in `cluster.yaml`: a worker group's name, or else its kind. */
  readonly name: string;
}

const MAX_NAME_LENGTH = 40;
const KINDS = new Map<string, Kind>(
  Object.entries({
    master: 'masters',
    controlplane: 'masters',
    apiserver: 'apiServers',
    node: 'workers',
  } as const),
);

const kindOf = (role = '') => KINDS.get(role.toLowerCase().replace('-', ''));

/** The groups that the new cluster has too. */
export function groupsOf(objects: readonly Setting[]): Group[] {
  const groups: Group[] = [];
  for (const object of objects) {
    const spec = object.get('spec');
    const kind = kindOf(spec.get('role').text);
    if (spec.get('role').text === 'Bastion')
      object.leave('not supported', 'Use Session Manager, and kubeseed tunnel for a private endpoint.');
    else if (!kind) object.leave('not supported', 'Its role is none of Master, APIServer and Node.');
    else if (spec.get('manager').text === 'Karpenter')
      object.leave('not supported', 'Karpenter manages this group, and is no add-on of ours.');
    else groups.push({ object, spec, kind, name: kind === 'workers' ? workerName(nameOf(object), groups) : kind });
  }
  return groups;
}

function workerName(given: string, earlier: readonly Group[]): string {
  const taken = ['masters', 'workers', ...earlier.map(({ name }) => name)];
  const plain =
    given
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .replace(/^-/, '') || 'nodes';
  const ending = (suffix: string) => plain.slice(0, MAX_NAME_LENGTH - suffix.length).replace(/-$/, '') + suffix;
  let name = ending('');
  for (let number = 2; taken.includes(name); number++) name = ending(`-${number}`);
  return name;
}

export interface Distributed {
  readonly entry: Setting;
  /** What the `nodes` of a file or a unit has to name. */
  readonly nodes: string[];
}

/**
 * The entries of a list that both a Cluster and its groups have, such as `hooks`. As in kops, an entry is for the
 * `roles` that it names, and a group's own entry hides the cluster's with the same identity.
 */
export function distribute(
  field: string,
  spec: Setting,
  groups: readonly Group[],
  identityOf: (entry: Setting) => string,
): Distributed[] {
  const receivers = new Map<Setting, Set<string>>();
  const held = new Map<string, Setting>();
  const lists = [...groups.map((group) => [group.spec, [group]] as const), [spec, receiversOf(groups)] as const];
  for (const [owner, candidates] of lists) {
    for (const entry of owner.get(field).items) {
      const kinds = textsOf(entry.get('roles')).map(kindOf);
      for (const { name } of candidates.filter(({ kind }) => kinds.length === 0 || kinds.includes(kind))) {
        const place = `${name} ${identityOf(entry)}`;
        if (held.has(place)) continue;
        held.set(place, entry);
        receivers.set(entry, (receivers.get(entry) ?? new Set<string>()).add(name));
      }
      if (!receivers.has(entry))
        entry.leave(
          'not supported',
          'No node of the new cluster has its role, or another entry of that name or path takes its place.',
        );
    }
  }
  const workers = groups.filter(({ kind }) => kind === 'workers').map(({ name }) => name);
  return [...receivers].map(([entry, names]) => {
    // A group that is added later should get what the cluster gave to all of them.
    const isForAll =
      workers.length > 0 && workers.every((one) => names.has(one)) && spec.get(field).items.includes(entry);
    return { entry, nodes: isForAll ? [...[...names].filter((one) => !workers.includes(one)), 'workers'] : [...names] };
  });
}

/** A Cluster may be imported without its groups, and the new cluster has masters all the same. */
function receiversOf(groups: readonly Group[]): Pick<Group, 'kind' | 'name'>[] {
  return [{ kind: 'masters', name: 'masters' }, ...groups];
}

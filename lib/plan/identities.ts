/**
 * The privileged users and groups. Nobody may become one of them through a name that they choose themselves, such as an
 * IAM session's.
 */
import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import type { Identity } from '../protocol/rbac';
import { packagePath, readDocuments } from '../spec/assets';
import { type Mapping, selectMappings } from '../spec/data';

/** A configuration may grant these identities, if it names them literally. */
const GRANTABLE: readonly Identity[] = [
  { kind: 'Group', name: 'kubeseed:admins' },
  { kind: 'Group', name: 'system:masters' },
  { kind: 'Group', name: 'system:nodes' },
  { kind: 'User', name: 'system:kube-controller-manager' },
  { kind: 'User', name: 'system:kube-scheduler' },
];

export interface ReservedIdentity extends Identity {
  readonly isGrantable: boolean;
}

/**
 * All privileged identities: the fixed ones, and every subject of a binding in the node's objects and in our manifests.
 * A manifest counts even if it is turned off, since its binding stays in the cluster afterwards.
 */
export function reservedIdentities(objects: readonly object[]): ReservedIdentity[] {
  const manifests = readdirSync(packagePath('assets', 'manifests')).flatMap((file) =>
    readDocuments(basename(file, '.yaml')),
  );
  const bound = selectMappings([...objects, ...manifests], '*.subjects.*').map(identityOf);
  const all = [
    ...bound.map((one) => ({ ...one, isGrantable: false })),
    ...GRANTABLE.map((one) => ({ ...one, isGrantable: true })),
  ];
  return [...new Map(all.map((one) => [`${one.kind} ${one.name}`, one])).values()];
}

function identityOf({ kind, name, namespace }: Mapping): Identity {
  if (kind === 'User' || kind === 'Group') return { kind, name: String(name) };
  return { kind: 'User', name: `system:serviceaccount:${String(namespace)}:${String(name)}` };
}

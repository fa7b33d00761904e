/** Synth cannot know what an OIDC provider will claim, so the API server refuses the reserved identities itself. */
import { KUBELET_CLIENT } from '../../protocol/kubelet-client';
import type { Identity } from '../../protocol/rbac';
import { isMapping, type Mapping, select, selectStrings } from '../../spec/data';
import type { ReservedIdentity } from '../identities';

/** Kubernetes keeps these names for itself, and binds many of them. */
export const SYSTEM_PREFIX = 'system:';
export const RESERVED_CLAIM = 'the token claims a user or group that is reserved for the cluster';

/**
 * Adds our rule to a provider of an AuthenticationConfiguration, after its own rules. The checks report a provider that
 * is malformed.
 */
export function refusingReserved(provider: unknown, reserved: readonly ReservedIdentity[]): unknown {
  if (!isMapping(provider) || !Array.isArray(provider.userValidationRules ?? [])) return provider;
  // A restore of an old backup brings this user's binding back for a moment.
  const all = [...reserved, { kind: 'User', name: KUBELET_CLIENT.user, isGrantable: false } as const];
  const ofKind = (kind: Identity['kind']) => all.filter((one) => one.kind === kind);
  const user = isFree('user.username', ofKind('User'), spelledOut(provider, 'username'));
  const group = isFree('group', ofKind('Group'), spelledOut(provider, 'groups'));
  const expression = `${user} && user.groups.all(group, ${group})`;

  // The API server rejects a duplicate rule. A user who copies a rendered file already has ours.
  const own = select(provider, 'userValidationRules.*').filter(
    (rule) => !selectStrings(rule, 'expression').includes(expression),
  );
  return { ...provider, userValidationRules: [...own, { expression, message: RESERVED_CLAIM }] };
}

/** The strings in a mapping's CEL expression, as `system:masters` is in `claims.admin ? ['system:masters'] : []`. */
function spelledOut(provider: Mapping, field: string): string[] {
  const [expression = ''] = selectStrings(provider, `claimMappings.${field}.expression`);
  return [...expression.matchAll(/(['"])([\w:.-]+)\1/g)].map(([, , name = '']) => name);
}

/** CEL for: the name in this variable is not reserved, or is granted on purpose. */
function isFree(variable: string, reserved: ReservedIdentity[], spelled: string[]): string {
  const isAmong = (names: string[]) => `${variable} in ${JSON.stringify([...new Set(names)].sort())}`;
  const ours = reserved.map(({ name }) => name).filter((name) => !name.startsWith(SYSTEM_PREFIX));
  const granted = spelled.filter(
    (name) => reserved.find((one) => one.name === name)?.isGrantable ?? name.startsWith(SYSTEM_PREFIX),
  );
  const free = `!${variable}.startsWith("${SYSTEM_PREFIX}") && !(${isAmong(ours)})`;
  return granted.length > 0 ? `(${isAmong(granted)} || ${free})` : free;
}

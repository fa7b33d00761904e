import { podRoleValue, value } from '../../protocol/conventions';
import { ROLE_ANNOTATION } from '../../protocol/web-identity';
import { keyed } from '../../spec/findings';
import { isDnsLabel, isDnsSubdomain } from '../../spec/kubernetes-names';
import type { Feature } from '../node-builder';
import { askForRole } from './pod-role';

/** Service accounts with IAM roles. The admission policy gives their pods the token. */
export const usersAccounts: Feature = (node) => {
  for (const [role, key] of keyed(node.spec.serviceAccounts?.roles, 'serviceAccounts', 'roles')) {
    const { namespace, name } = role;
    // What is malformed has been reported with its option.
    if (!isDnsLabel(namespace) || !isDnsSubdomain(name)) continue;
    askForRole(node, role, key);
    const annotations = { [ROLE_ANNOTATION]: value(podRoleValue(role)) };
    const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name, annotations } };
    node.addons.push({ name: `account.${namespace}.${name}`, objects: [account], namespace, key });
  }
};

/** Who the API server is to kubelets. The plan binds that identity, and the masters' maintenance service retires the old binding. */
import { bindClusterRole } from './rbac';

const ROLE = 'system:kubelet-api-admin';

/**
 * The binding names the group and not the user, because the group's name has a colon, which no IAM session's name can
 * have.
 */
export const KUBELET_CLIENT = { user: 'kube-apiserver-kubelet-client', group: 'kubeseed:kubelet-clients' };
export const GROUP_BINDING = bindClusterRole('kubelet-clients', ROLE, { kind: 'Group', name: KUBELET_CLIENT.group });

/**
 * The binding by user name that version 0.1.0 applies. The maintenance service removes it once no API server depends on
 * it.
 */
export const USER_BINDING = bindClusterRole('kubelet-client', ROLE, { kind: 'User', name: KUBELET_CLIENT.user });
/** A label on the Node of each API server that uses the group, and so does not depend on `USER_BINDING`. */
export const GROUP_LABEL = 'kubeseed/kubelet-client=group';

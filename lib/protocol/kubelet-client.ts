/** Who the API server is to kubelets. The plan binds that identity, and the masters' maintenance service retires the old binding. */
import { bindClusterRole } from './rbac';

const ROLE = 'system:kubelet-api-admin';

/** The binding takes the group. Unlike the user's name it has a colon, which no IAM session's name can have. */
export const KUBELET_CLIENT = { user: 'kube-apiserver-kubelet-client', group: 'kubeseed:kubelet-clients' };
export const GROUP_BINDING = bindClusterRole('kubelet-clients', ROLE, { kind: 'Group', name: KUBELET_CLIENT.group });

/** What version 0.1.0 applies. The masters' maintenance service removes it once no API server depends on it. */
export const USER_BINDING = bindClusterRole('kubelet-client', ROLE, { kind: 'User', name: KUBELET_CLIENT.user });
/** On the Node of each API server that does not. */
export const GROUP_LABEL = 'kubeseed/kubelet-client=group';

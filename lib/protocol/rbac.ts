const apiGroup = 'rbac.authorization.k8s.io';

/** A user or a group, as the API server knows it after a login. */
export interface Identity {
  readonly kind: 'Group' | 'User';
  readonly name: string;
}

export function bindClusterRole(name: string, role: string, subject: Identity) {
  return {
    apiVersion: `${apiGroup}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name: `kubeseed:${name}` },
    roleRef: { apiGroup, kind: 'ClusterRole', name: role },
    subjects: [{ apiGroup, ...subject }],
  };
}

/** Kubernetes's own roles for kubelets' client certificates. */
export const CSR_ROLES = {
  request: 'system:node-bootstrapper',
  approveFirst: 'system:certificates.k8s.io:certificatesigningrequests:nodeclient',
  approveRenewal: 'system:certificates.k8s.io:certificatesigningrequests:selfnodeclient',
};

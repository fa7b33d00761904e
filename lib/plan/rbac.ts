const apiGroup = 'rbac.authorization.k8s.io';

export function bindClusterRole(name: string, role: string, subject: { kind: 'Group' | 'User'; name: string }): object {
  return {
    apiVersion: `${apiGroup}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name: `kubeseed:${name}` },
    roleRef: { apiGroup, kind: 'ClusterRole', name: role },
    subjects: [{ apiGroup, ...subject }],
  };
}

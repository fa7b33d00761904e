# Kubernetes has no built-in role for a cloud controller. This one covers its node and service controllers.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeseed:cloud-controller
rules:
  - { apiGroups: [''], resources: [nodes], verbs: [get, list, watch, patch, update, delete] }
  - { apiGroups: [''], resources: [services], verbs: [get, list, watch, patch, update] }
  - { apiGroups: [''], resources: [nodes/status, services/status], verbs: [patch, update] }
  - { apiGroups: ['', events.k8s.io], resources: [events], verbs: [create, patch, update] }
  - { apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create] }
  - { apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [cloud-controller-manager]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubeseed:cloud-controller
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'kubeseed:cloud-controller' }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: User, name: 'system:cloud-controller-manager' }

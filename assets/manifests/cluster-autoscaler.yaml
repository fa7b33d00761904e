apiVersion: v1
kind: ServiceAccount
metadata: { name: cluster-autoscaler, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: 'kubeseed:cluster-autoscaler' }
rules:
  - { apiGroups: [''], resources: [nodes], verbs: [get, list, watch, update] }
  - { apiGroups: [''], resources: [pods/eviction], verbs: [create] }
  - { apiGroups: [''], resources: [pods/status], verbs: [update] }
  - { apiGroups: [''], resources: [events], verbs: [create, patch] }
  # It runs the scheduler's code, and does nothing until it has read all that the scheduler reads.
  - apiGroups: ['']
    resources: [namespaces, persistentvolumeclaims, persistentvolumes, pods, replicationcontrollers, services]
    verbs: [get, list, watch]
  - { apiGroups: [apps], resources: [daemonsets, replicasets, statefulsets], verbs: [get, list, watch] }
  - { apiGroups: [batch], resources: [cronjobs, jobs], verbs: [get, list, watch] }
  - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list, watch] }
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceclaims, resourceslices]
    verbs: [get, list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers, csinodes, csistoragecapacities, storageclasses, volumeattachments]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: 'kubeseed:cluster-autoscaler' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'kubeseed:cluster-autoscaler' }
subjects: [{ kind: ServiceAccount, name: cluster-autoscaler, namespace: kube-system }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: 'kubeseed:cluster-autoscaler', namespace: kube-system }
rules:
  - { apiGroups: [''], resources: [configmaps], verbs: [get, list, watch, create] }
  - { apiGroups: [''], resources: [configmaps], resourceNames: [cluster-autoscaler-status], verbs: [update, delete] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [cluster-autoscaler], verbs: [get, update] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: 'kubeseed:cluster-autoscaler', namespace: kube-system }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: 'kubeseed:cluster-autoscaler' }
subjects: [{ kind: ServiceAccount, name: cluster-autoscaler, namespace: kube-system }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: cluster-autoscaler, namespace: kube-system }
spec:
  replicas: 1
  selector: { matchLabels: { k8s-app: cluster-autoscaler } }
  template:
    metadata: { labels: { k8s-app: cluster-autoscaler } }
    spec:
      serviceAccountName: cluster-autoscaler
      priorityClassName: system-cluster-critical
      dnsPolicy: Default
      # On a worker, it could not remove the last one or add the first.
      nodeSelector: { node-role.kubernetes.io/control-plane: '' }
      tolerations: [{ key: node-role.kubernetes.io/control-plane, effect: NoSchedule }]
      securityContext:
        { runAsNonRoot: true, runAsUser: 65534, fsGroup: 65534, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: cluster-autoscaler
          image: <<image>>
          command: [./cluster-autoscaler]
          args: <<args>>
          livenessProbe: { httpGet: { path: /health-check, port: 8085 }, failureThreshold: 6 }
          resources: { requests: { cpu: 100m, memory: 300Mi } }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }

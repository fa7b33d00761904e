apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  # Health checks, events and the components' own leases are most of the traffic, and tell nothing.
  - level: None
    nonResourceURLs: ['/healthz*', '/livez*', '/readyz*', /version]
  - level: None
    resources:
      - { group: '', resources: [events] }
      - { group: events.k8s.io, resources: [events] }
  - level: None
    verbs: [get, update]
    namespaces: [kube-system, kube-node-lease]
    resources:
      - { group: coordination.k8s.io, resources: [leases] }
  # Who was given which rights.
  - level: Request
    verbs: [create, update, patch, delete, deletecollection]
    resources:
      - group: rbac.authorization.k8s.io
      - group: admissionregistration.k8s.io
  # No other body is logged, since it may hold a secret.
  - level: Metadata

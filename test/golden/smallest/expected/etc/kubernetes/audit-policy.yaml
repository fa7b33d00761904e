apiVersion: audit.k8s.io/v1
kind: Policy
omitStages:
  - RequestReceived
omitManagedFields: true
rules:
  - level: None
    nonResourceURLs:
      - /healthz*
      - /livez*
      - /readyz*
      - /version
  - level: None
    resources:
      - group: ""
        resources:
          - events
      - group: events.k8s.io
        resources:
          - events
  - level: None
    verbs:
      - get
      - update
    namespaces:
      - kube-system
      - kube-node-lease
    resources:
      - group: coordination.k8s.io
        resources:
          - leases
  - level: Request
    verbs:
      - create
      - update
      - patch
      - delete
      - deletecollection
    resources:
      - group: rbac.authorization.k8s.io
      - group: admissionregistration.k8s.io
  - level: Metadata

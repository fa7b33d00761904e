apiVersion: v1
kind: ServiceAccount
metadata: { name: metrics-server, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: 'kubeseed:metrics-server' }
rules:
  - { apiGroups: [''], resources: [nodes, pods], verbs: [get, list, watch] }
  - { apiGroups: [''], resources: [nodes/metrics], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: 'kubeseed:metrics-server' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'kubeseed:metrics-server' }
subjects: [{ kind: ServiceAccount, name: metrics-server, namespace: kube-system }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: 'kubeseed:metrics-server:auth-delegator' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'system:auth-delegator' }
subjects: [{ kind: ServiceAccount, name: metrics-server, namespace: kube-system }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: 'kubeseed:metrics-server', namespace: kube-system }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader }
subjects: [{ kind: ServiceAccount, name: metrics-server, namespace: kube-system }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: 'kubeseed:metrics-reader'
  labels: { rbac.authorization.k8s.io/aggregate-to-view: 'true' }
rules:
  - { apiGroups: [metrics.k8s.io], resources: [nodes, pods], verbs: [get, list, watch] }
---
apiVersion: v1
kind: Secret
metadata: { name: metrics-server-tls, namespace: kube-system }
type: kubernetes.io/tls
stringData: { tls.crt: <<certificate>>, tls.key: <<key>> }
---
apiVersion: v1
kind: Service
metadata: { name: metrics-server, namespace: kube-system }
spec:
  selector: { k8s-app: metrics-server }
  ports: [{ name: https, port: 443, targetPort: https }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: metrics-server, namespace: kube-system }
spec:
  replicas: <<replicas>>
  selector: { matchLabels: { k8s-app: metrics-server } }
  template:
    metadata: { labels: { k8s-app: metrics-server } }
    spec:
      serviceAccountName: metrics-server
      priorityClassName: system-cluster-critical
      tolerations: [{ key: node-role.kubernetes.io/control-plane, effect: NoSchedule }]
      topologySpreadConstraints:
        - maxSkew: 1
          minDomains: 2
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector: { matchLabels: { k8s-app: metrics-server } }
      securityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: metrics-server
          image: <<image>>
          args: <<args>>
          ports: [{ name: https, containerPort: <<port>> }]
          livenessProbe: { httpGet: { path: /livez, port: https, scheme: HTTPS }, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /readyz, port: https, scheme: HTTPS }, initialDelaySeconds: 20 }
          resources: { requests: { cpu: 100m, memory: 200Mi } }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts: [{ name: certificate, mountPath: /tls, readOnly: true }]
      volumes: [{ name: certificate, secret: { secretName: metrics-server-tls } }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: metrics-server, namespace: kube-system }
spec:
  maxUnavailable: 1
  selector: { matchLabels: { k8s-app: metrics-server } }
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: { name: v1beta1.metrics.k8s.io }
spec:
  group: metrics.k8s.io
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  service: { name: metrics-server, namespace: kube-system }
  caBundle: <<authority>>
  insecureSkipTLSVerify: false

apiVersion: v1
kind: ServiceAccount
metadata: { name: coredns, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: 'kubeseed:coredns' }
rules:
  - { apiGroups: [''], resources: [services, endpoints, pods, namespaces], verbs: [list, watch] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: 'kubeseed:coredns' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'kubeseed:coredns' }
subjects: [{ kind: ServiceAccount, name: coredns, namespace: kube-system }]
---
apiVersion: v1
kind: ConfigMap
metadata: { name: coredns, namespace: kube-system }
data:
  Corefile: |
    .:53 {
      errors
      health {
        lameduck 5s
      }
      ready
      kubernetes <<clusterDomain>> in-addr.arpa ip6.arpa {
        pods insecure
        fallthrough in-addr.arpa ip6.arpa
      }
      prometheus :9153
      forward . /etc/resolv.conf
      cache 30
      loop
      reload
      loadbalance
    }
---
apiVersion: v1
kind: Service
metadata: { name: kube-dns, namespace: kube-system, labels: { k8s-app: kube-dns } }
spec:
  clusterIP: <<address>>
  selector: { k8s-app: kube-dns }
  ports:
    - { name: dns, port: 53, protocol: UDP }
    - { name: dns-tcp, port: 53, protocol: TCP }
    - { name: metrics, port: 9153, protocol: TCP }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: coredns, namespace: kube-system }
spec:
  replicas: <<replicas>>
  selector: { matchLabels: { k8s-app: kube-dns } }
  # On a cluster of one node a replica is always pending, which must not hold an update up.
  strategy: { rollingUpdate: { maxUnavailable: 1 } }
  template:
    metadata: { labels: { k8s-app: kube-dns } }
    spec:
      serviceAccountName: coredns
      priorityClassName: system-cluster-critical
      dnsPolicy: Default
      tolerations: [{ key: node-role.kubernetes.io/control-plane, effect: NoSchedule }]
      topologySpreadConstraints:
        # A mere preference would put every replica on the first node that is ready, and leave them there.
        - maxSkew: 1
          minDomains: 2
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector: { matchLabels: { k8s-app: kube-dns } }
      containers:
        - name: coredns
          image: <<image>>
          args: [-conf, /etc/coredns/Corefile]
          env:
            - { name: KUBERNETES_SERVICE_HOST, value: <<endpoint>> }
            - { name: KUBERNETES_SERVICE_PORT, value: '6443' }
          resources: { requests: { cpu: 100m, memory: 70Mi }, limits: { memory: 256Mi } }
          livenessProbe: { httpGet: { path: /health, port: 8080 }, initialDelaySeconds: 30, timeoutSeconds: 5 }
          readinessProbe: { httpGet: { path: /ready, port: 8181 } }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL], add: [NET_BIND_SERVICE] }
          volumeMounts: [{ name: config, mountPath: /etc/coredns, readOnly: true }]
      volumes: [{ name: config, configMap: { name: coredns } }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: coredns, namespace: kube-system }
spec:
  maxUnavailable: 1
  selector: { matchLabels: { k8s-app: kube-dns } }

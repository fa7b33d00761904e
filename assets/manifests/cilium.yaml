apiVersion: v1
kind: ServiceAccount
metadata: { name: cilium, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: 'kubeseed:cilium' }
rules:
  - { apiGroups: [''], resources: [endpoints, namespaces, nodes, pods, services], verbs: [get, list, watch] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list, watch] }
  - { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list, watch] }
  - { apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch] }
  - { apiGroups: [cilium.io], resources: ['*'], verbs: [get, list, watch] }
  - { apiGroups: [cilium.io], resources: [ciliumidentities, ciliumnodes, ciliumnodes/status], verbs: [create, update] }
  - { apiGroups: [cilium.io], resources: [ciliumendpoints, ciliumendpoints/status], verbs: [create, patch, delete] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: 'kubeseed:cilium' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'kubeseed:cilium' }
subjects: [{ kind: ServiceAccount, name: cilium, namespace: kube-system }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: 'kubeseed:cilium', namespace: kube-system }
rules: [{ apiGroups: [''], resources: [configmaps], verbs: [get, list, watch] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: 'kubeseed:cilium', namespace: kube-system }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: 'kubeseed:cilium' }
subjects: [{ kind: ServiceAccount, name: cilium, namespace: kube-system }]
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: cilium-operator, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: 'kubeseed:cilium-operator' }
rules:
  - { apiGroups: [''], resources: [endpoints, namespaces, nodes, pods, services], verbs: [get, list, watch] }
  - { apiGroups: [''], resources: [pods], verbs: [delete] }
  - { apiGroups: [''], resources: [nodes, nodes/status], verbs: [patch] }
  - { apiGroups: [''], resources: [services/status], verbs: [update, patch] }
  - { apiGroups: [''], resources: [configmaps], resourceNames: [cilium-config], verbs: [patch] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list, watch] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [cilium-operator-resource-lock]
    verbs: [get, update]
  - apiGroups: [cilium.io]
    resources: ['*']
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - { apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch, create] }
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [update]
    resourceNames:
      - ciliumcidrgroups.cilium.io
      - ciliumclusterwidenetworkpolicies.cilium.io
      - ciliumendpoints.cilium.io
      - ciliumidentities.cilium.io
      - ciliuml2announcementpolicies.cilium.io
      - ciliumloadbalancerippools.cilium.io
      - ciliumnetworkpolicies.cilium.io
      - ciliumnodeconfigs.cilium.io
      - ciliumnodes.cilium.io
      - ciliumpodippools.cilium.io
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: 'kubeseed:cilium-operator' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'kubeseed:cilium-operator' }
subjects: [{ kind: ServiceAccount, name: cilium-operator, namespace: kube-system }]
---
apiVersion: v1
kind: ConfigMap
metadata: { name: cilium-config, namespace: kube-system }
data:
  # Each node's pods take the range that the controller manager gives it.
  ipam: kubernetes
  k8s-require-ipv4-pod-cidr: 'true'
  enable-ipv4: 'true'
  enable-ipv6: 'false'
  enable-ipv4-masquerade: 'true'
  routing-mode: tunnel
  tunnel-protocol: vxlan
  kube-proxy-replacement: 'false'
  # Beside kube-proxy, Cilium would pass over a pod's hostPort.
  cni-chaining-mode: portmap
  write-cni-conf-when-ready: /host/etc/cni/net.d/05-cilium.conflist
  cgroup-root: /sys/fs/cgroup
  identity-allocation-mode: crd
  enable-well-known-identities: 'false'
  dnsproxy-enable-transparent-mode: 'true'
  monitor-aggregation: medium
  operator-api-serve-addr: 127.0.0.1:9234
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: cilium, namespace: kube-system }
spec:
  selector: { matchLabels: { k8s-app: cilium } }
  template:
    metadata: { labels: { k8s-app: cilium } }
    spec:
      serviceAccountName: cilium
      priorityClassName: system-node-critical
      hostNetwork: true
      tolerations: [{ operator: Exists }]
      terminationGracePeriodSeconds: 1
      initContainers:
        - name: plugin
          image: <<image>>
          command: [/install-plugin.sh]
          securityContext: { capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: cni-bin, mountPath: /host/opt/cni/bin }]
      containers:
        - name: cilium-agent
          image: <<image>>
          command: [cilium-agent, --config-dir=/tmp/cilium/config-map]
          env:
            - { name: KUBERNETES_SERVICE_HOST, value: <<endpoint>> }
            - { name: KUBERNETES_SERVICE_PORT, value: '6443' }
            - { name: K8S_NODE_NAME, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
            - { name: CILIUM_K8S_NAMESPACE, value: kube-system }
          resources: { requests: { cpu: 100m, memory: 200Mi } }
          # On a new cluster it waits for the operator's definitions.
          startupProbe:
            httpGet: { host: 127.0.0.1, port: 9879, path: /healthz }
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet:
              host: 127.0.0.1
              port: 9879
              path: /healthz
              # An outage of the API must not restart the agent on every node.
              httpHeaders: [{ name: require-k8s-connectivity, value: 'false' }]
            periodSeconds: 30
            timeoutSeconds: 5
            failureThreshold: 10
          readinessProbe: { httpGet: { host: 127.0.0.1, port: 9879, path: /healthz }, timeoutSeconds: 5 }
          securityContext: { privileged: true }
          volumeMounts:
            - { name: config, mountPath: /tmp/cilium/config-map, readOnly: true }
            - { name: run, mountPath: /var/run/cilium }
            - { name: netns, mountPath: /var/run/cilium/netns, mountPropagation: HostToContainer }
            - { name: bpf, mountPath: /sys/fs/bpf, mountPropagation: Bidirectional }
            - { name: cgroup, mountPath: /sys/fs/cgroup }
            - { name: cni-conf, mountPath: /host/etc/cni/net.d }
            - { name: xtables-lock, mountPath: /run/xtables.lock }
            - { name: modules, mountPath: /lib/modules, readOnly: true }
      volumes:
        - { name: config, configMap: { name: cilium-config } }
        - { name: run, hostPath: { path: /var/run/cilium, type: DirectoryOrCreate } }
        - { name: netns, hostPath: { path: /var/run/netns, type: DirectoryOrCreate } }
        - { name: bpf, hostPath: { path: /sys/fs/bpf, type: Directory } }
        - { name: cgroup, hostPath: { path: /sys/fs/cgroup, type: Directory } }
        - { name: cni-bin, hostPath: { path: /opt/cni/bin, type: DirectoryOrCreate } }
        - { name: cni-conf, hostPath: { path: /etc/cni/net.d, type: DirectoryOrCreate } }
        - { name: xtables-lock, hostPath: { path: /run/xtables.lock, type: FileOrCreate } }
        - { name: modules, hostPath: { path: /lib/modules } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: cilium-operator, namespace: kube-system }
spec:
  selector: { matchLabels: { io.cilium/app: operator, name: cilium-operator } }
  # Two on one node would want the same port.
  strategy: { type: Recreate }
  template:
    metadata: { labels: { io.cilium/app: operator, name: cilium-operator } }
    spec:
      serviceAccountName: cilium-operator
      priorityClassName: system-cluster-critical
      hostNetwork: true
      # No node is ready before it has run. With every taint tolerated, it would return to a node that is being drained.
      tolerations:
        - { key: node-role.kubernetes.io/control-plane, operator: Exists }
        - { key: node.kubernetes.io/not-ready, operator: Exists }
        - { key: node.kubernetes.io/network-unavailable, operator: Exists }
        - { key: node.cloudprovider.kubernetes.io/uninitialized, operator: Exists }
        - { key: node.cilium.io/agent-not-ready, operator: Exists }
      containers:
        - name: cilium-operator
          image: <<operatorImage>>
          command: [cilium-operator, --config-dir=/tmp/cilium/config-map]
          env:
            - { name: KUBERNETES_SERVICE_HOST, value: <<endpoint>> }
            - { name: KUBERNETES_SERVICE_PORT, value: '6443' }
            - { name: K8S_NODE_NAME, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
            - { name: CILIUM_K8S_NAMESPACE, value: kube-system }
          resources: { requests: { cpu: 25m, memory: 128Mi } }
          livenessProbe:
            httpGet: { host: 127.0.0.1, port: 9234, path: /healthz }
            initialDelaySeconds: 60
            timeoutSeconds: 3
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: config, mountPath: /tmp/cilium/config-map, readOnly: true }]
      volumes: [{ name: config, configMap: { name: cilium-config } }]

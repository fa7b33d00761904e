apiVersion: v1
kind: ServiceAccount
metadata: { name: calico-cni-plugin, namespace: kube-system }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: calico-node, namespace: kube-system }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: calico-kube-controllers, namespace: kube-system }
---
# All three hand out or take back addresses.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: 'kubeseed:calico-addresses' }
rules:
  - { apiGroups: [''], resources: [namespaces, nodes, pods], verbs: [get, list, watch] }
  - { apiGroups: [crd.projectcalico.org], resources: ['*'], verbs: [get, list, watch] }
  - apiGroups: [crd.projectcalico.org]
    resources: [blockaffinities, clusterinformations, ipamblocks, ipamconfigs, ipamhandles]
    verbs: [create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: 'kubeseed:calico-addresses' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'kubeseed:calico-addresses' }
subjects:
  - { kind: ServiceAccount, name: calico-cni-plugin, namespace: kube-system }
  - { kind: ServiceAccount, name: calico-node, namespace: kube-system }
  - { kind: ServiceAccount, name: calico-kube-controllers, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: 'kubeseed:calico-cni-plugin' }
rules: [{ apiGroups: [''], resources: [pods/status], verbs: [patch] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: 'kubeseed:calico-cni-plugin' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'kubeseed:calico-cni-plugin' }
subjects: [{ kind: ServiceAccount, name: calico-cni-plugin, namespace: kube-system }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: 'kubeseed:calico-node' }
rules:
  - { apiGroups: [''], resources: [endpoints, serviceaccounts, services], verbs: [get, list, watch] }
  - { apiGroups: [''], resources: [nodes/status], verbs: [patch, update] }
  - { apiGroups: [''], resources: [pods/status], verbs: [patch] }
  - { apiGroups: [''], resources: [serviceaccounts/token], resourceNames: [calico-cni-plugin], verbs: [create] }
  # It looks for the pods' range in these as it starts.
  - { apiGroups: [''], resources: [configmaps], resourceNames: [kubeadm-config, full-cluster-state], verbs: [get] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
  - { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list, watch] }
  - { apiGroups: [policy.networking.k8s.io], resources: ['*'], verbs: [list, watch] }
  - apiGroups: [crd.projectcalico.org]
    resources: [bgpconfigurations, caliconodestatuses, felixconfigurations, ippools, tiers]
    verbs: [create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: 'kubeseed:calico-node' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'kubeseed:calico-node' }
subjects: [{ kind: ServiceAccount, name: calico-node, namespace: kube-system }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: 'kubeseed:calico-kube-controllers' }
rules:
  - { apiGroups: [''], resources: [services], verbs: [get, list, watch] }
  - apiGroups: [crd.projectcalico.org]
    resources: [hostendpoints, kubecontrollersconfigurations, kubecontrollersconfigurations/status, tiers]
    verbs: [create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: 'kubeseed:calico-kube-controllers' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'kubeseed:calico-kube-controllers' }
subjects: [{ kind: ServiceAccount, name: calico-kube-controllers, namespace: kube-system }]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: calico-node, namespace: kube-system }
spec:
  selector: { matchLabels: { k8s-app: calico-node } }
  template:
    metadata: { labels: { k8s-app: calico-node } }
    spec:
      serviceAccountName: calico-node
      priorityClassName: system-node-critical
      hostNetwork: true
      tolerations: [{ operator: Exists }]
      terminationGracePeriodSeconds: 1
      initContainers:
        - name: install-cni
          image: <<cniImage>>
          command: [/opt/cni/bin/install]
          env:
            - { name: KUBERNETES_SERVICE_HOST, value: <<endpoint>> }
            - { name: KUBERNETES_SERVICE_PORT, value: '6443' }
            - { name: KUBERNETES_NODE_NAME, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
            - { name: SLEEP, value: 'false' }
            # It would overwrite them, and the seeder would put them back.
            - { name: SKIP_CNI_BINARIES, value: <<seededPlugins>> }
            - { name: CNI_CONF_NAME, value: 10-calico.conflist }
            # Without an MTU, the plugin takes the one that Felix has worked out from the node's interface.
            - name: CNI_NETWORK_CONFIG
              value: |
                {
                  "name": "k8s-pod-network",
                  "cniVersion": "0.3.1",
                  "plugins": [
                    {
                      "type": "calico",
                      "datastore_type": "kubernetes",
                      "nodename": "__KUBERNETES_NODE_NAME__",
                      "ipam": { "type": "calico-ipam" },
                      "policy": { "type": "k8s" },
                      "kubernetes": { "kubeconfig": "__KUBECONFIG_FILEPATH__" }
                    },
                    { "type": "portmap", "snat": true, "capabilities": { "portMappings": true } }
                  ]
                }
          securityContext: { privileged: true }
          volumeMounts:
            - { name: cni-bin, mountPath: /host/opt/cni/bin }
            - { name: cni-conf, mountPath: /host/etc/cni/net.d }
      containers:
        - name: calico-node
          image: <<nodeImage>>
          env:
            - { name: KUBERNETES_SERVICE_HOST, value: <<endpoint>> }
            - { name: KUBERNETES_SERVICE_PORT, value: '6443' }
            - { name: NODENAME, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
            - { name: DATASTORE_TYPE, value: kubernetes }
            - { name: WAIT_FOR_DATASTORE, value: 'true' }
            - { name: CLUSTER_TYPE, value: k8s }
            - { name: IP, value: autodetect }
            - { name: IP_AUTODETECTION_METHOD, value: kubernetes-internal-ip }
            - { name: CALICO_NETWORKING_BACKEND, value: vxlan }
            - { name: CALICO_IPV4POOL_CIDR, value: <<podCidr>> }
            - { name: CALICO_IPV4POOL_IPIP, value: Never }
            # Within a subnet too, or EC2's check of source addresses would drop the pods' packets.
            - { name: CALICO_IPV4POOL_VXLAN, value: Always }
            - { name: CALICO_DISABLE_FILE_LOGGING, value: 'true' }
            - { name: FELIX_DEFAULTENDPOINTTOHOSTACTION, value: ACCEPT }
            - { name: FELIX_HEALTHENABLED, value: 'true' }
            - { name: FELIX_IPV6SUPPORT, value: 'false' }
            - { name: FELIX_NFTABLESMODE, value: <<nftables>> }
            - { name: FELIX_USAGEREPORTINGENABLED, value: 'false' }
          resources: { requests: { cpu: 100m, memory: 128Mi } }
          livenessProbe:
            exec: { command: [/bin/calico-node, -felix-live] }
            initialDelaySeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe: { exec: { command: [/bin/calico-node, -felix-ready] }, timeoutSeconds: 10 }
          securityContext: { privileged: true }
          volumeMounts:
            # It renews the plugin's token there.
            - { name: cni-conf, mountPath: /host/etc/cni/net.d }
            - { name: run, mountPath: /var/run/calico }
            - { name: state, mountPath: /var/lib/calico }
            - { name: bpf, mountPath: /sys/fs/bpf }
            - { name: xtables-lock, mountPath: /run/xtables.lock }
            - { name: modules, mountPath: /lib/modules, readOnly: true }
      volumes:
        - { name: run, hostPath: { path: /var/run/calico, type: DirectoryOrCreate } }
        - { name: state, hostPath: { path: /var/lib/calico, type: DirectoryOrCreate } }
        - { name: bpf, hostPath: { path: /sys/fs/bpf, type: Directory } }
        - { name: cni-bin, hostPath: { path: /opt/cni/bin, type: DirectoryOrCreate } }
        - { name: cni-conf, hostPath: { path: /etc/cni/net.d, type: DirectoryOrCreate } }
        - { name: xtables-lock, hostPath: { path: /run/xtables.lock, type: FileOrCreate } }
        - { name: modules, hostPath: { path: /lib/modules } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: calico-kube-controllers, namespace: kube-system }
spec:
  selector: { matchLabels: { k8s-app: calico-kube-controllers } }
  # It elects no leader.
  strategy: { type: Recreate }
  template:
    metadata: { labels: { k8s-app: calico-kube-controllers } }
    spec:
      serviceAccountName: calico-kube-controllers
      priorityClassName: system-cluster-critical
      tolerations: [{ key: node-role.kubernetes.io/control-plane, effect: NoSchedule }]
      containers:
        - name: calico-kube-controllers
          image: <<controllersImage>>
          env:
            - { name: DATASTORE_TYPE, value: kubernetes }
            # It frees the addresses of nodes that are gone.
            - { name: ENABLED_CONTROLLERS, value: node }
          resources: { requests: { cpu: 25m, memory: 64Mi } }
          livenessProbe:
            exec: { command: [/usr/bin/check-status, -l] }
            initialDelaySeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe: { exec: { command: [/usr/bin/check-status, -r] }, timeoutSeconds: 10 }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }

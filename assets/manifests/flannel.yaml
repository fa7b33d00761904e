apiVersion: v1
kind: ServiceAccount
metadata: { name: flannel, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: 'kubeseed:flannel' }
rules:
  - { apiGroups: [''], resources: [pods], verbs: [get] }
  - { apiGroups: [''], resources: [nodes], verbs: [get, list, watch] }
  - { apiGroups: [''], resources: [nodes/status], verbs: [patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: 'kubeseed:flannel' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'kubeseed:flannel' }
subjects: [{ kind: ServiceAccount, name: flannel, namespace: kube-system }]
---
apiVersion: v1
kind: ConfigMap
metadata: { name: flannel, namespace: kube-system }
data:
  net-conf.json: |
    { "Network": "<<podCidr>>", "Backend": { "Type": "vxlan" } }
  cni-conf.json: |
    {
      "name": "cbr0",
      "cniVersion": "1.0.0",
      "plugins": [
        { "type": "flannel", "delegate": { "isDefaultGateway": true, "hairpinMode": true } },
        { "type": "portmap", "capabilities": { "portMappings": true } }
      ]
    }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: flannel, namespace: kube-system }
spec:
  selector: { matchLabels: { k8s-app: flannel } }
  template:
    metadata: { labels: { k8s-app: flannel } }
    spec:
      serviceAccountName: flannel
      priorityClassName: system-node-critical
      hostNetwork: true
      tolerations: [{ operator: Exists }]
      initContainers:
        - name: plugin
          image: <<pluginImage>>
          command: [cp, -f, /flannel, /opt/cni/bin/flannel]
          volumeMounts: [{ name: cni-bin, mountPath: /opt/cni/bin }]
        - name: network
          image: <<image>>
          command: [cp, -f, /etc/kube-flannel/cni-conf.json, /etc/cni/net.d/10-flannel.conflist]
          volumeMounts:
            - { name: cni-conf, mountPath: /etc/cni/net.d }
            - { name: config, mountPath: /etc/kube-flannel }
      containers:
        - name: flannel
          image: <<image>>
          command: [/opt/bin/flanneld, --ip-masq, --kube-subnet-mgr]
          env:
            - { name: KUBERNETES_SERVICE_HOST, value: <<endpoint>> }
            - { name: KUBERNETES_SERVICE_PORT, value: '6443' }
            - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            - { name: POD_NAMESPACE, valueFrom: { fieldRef: { fieldPath: metadata.namespace } } }
          resources: { requests: { cpu: 100m, memory: 50Mi } }
          securityContext: { capabilities: { add: [NET_ADMIN, NET_RAW] } }
          volumeMounts:
            - { name: run, mountPath: /run/flannel }
            - { name: config, mountPath: /etc/kube-flannel }
            - { name: xtables-lock, mountPath: /run/xtables.lock }
      volumes:
        - { name: run, hostPath: { path: /run/flannel, type: DirectoryOrCreate } }
        - { name: cni-bin, hostPath: { path: /opt/cni/bin, type: DirectoryOrCreate } }
        - { name: cni-conf, hostPath: { path: /etc/cni/net.d, type: DirectoryOrCreate } }
        - { name: xtables-lock, hostPath: { path: /run/xtables.lock, type: FileOrCreate } }
        - { name: config, configMap: { name: flannel } }

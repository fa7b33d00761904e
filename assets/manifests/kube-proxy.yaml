apiVersion: v1
kind: ServiceAccount
metadata: { name: kube-proxy, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: 'kubeseed:kube-proxy' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'system:node-proxier' }
subjects: [{ kind: ServiceAccount, name: kube-proxy, namespace: kube-system }]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: kube-proxy, namespace: kube-system }
spec:
  selector: { matchLabels: { k8s-app: kube-proxy } }
  template:
    metadata: { labels: { k8s-app: kube-proxy } }
    spec:
      serviceAccountName: kube-proxy
      priorityClassName: system-node-critical
      hostNetwork: true
      tolerations: [{ operator: Exists }]
      containers:
        - name: kube-proxy
          image: <<image>>
          command: [/usr/local/bin/kube-proxy]
          args: <<args>>
          env:
            # It is what makes the API's ClusterIP work, so it goes to the load balancer.
            - { name: KUBERNETES_SERVICE_HOST, value: <<endpoint>> }
            - { name: KUBERNETES_SERVICE_PORT, value: '6443' }
            - { name: NODE_NAME, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
          resources: { requests: { cpu: 100m } }
          securityContext: { privileged: true }
          volumeMounts:
            - { name: xtables-lock, mountPath: /run/xtables.lock }
            - { name: modules, mountPath: /lib/modules, readOnly: true }
      volumes:
        - { name: xtables-lock, hostPath: { path: /run/xtables.lock, type: FileOrCreate } }
        - { name: modules, hostPath: { path: /lib/modules } }

apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: { name: ebs.csi.aws.com }
spec: { attachRequired: true, podInfoOnMount: false, fsGroupPolicy: File }
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: gp3
  annotations: { storageclass.kubernetes.io/is-default-class: 'true' }
provisioner: ebs.csi.aws.com
parameters: { type: gp3, encrypted: 'true' }
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: ebs-csi-controller, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: 'kubeseed:ebs-csi-controller' }
rules:
  - { apiGroups: [''], resources: [nodes, pods], verbs: [get, list, watch] }
  - { apiGroups: [''], resources: [persistentvolumes], verbs: [get, list, watch, create, patch, delete] }
  - { apiGroups: [''], resources: [persistentvolumeclaims], verbs: [get, list, watch, update] }
  - { apiGroups: [''], resources: [persistentvolumeclaims/status], verbs: [patch] }
  - { apiGroups: [''], resources: [events], verbs: [list, watch, create, update, patch] }
  - apiGroups: [storage.k8s.io]
    resources: [csinodes, storageclasses, volumeattachments, volumeattributesclasses]
    verbs: [get, list, watch]
  - { apiGroups: [storage.k8s.io], resources: [volumeattachments, volumeattachments/status], verbs: [patch] }
  # The provisioner watches them even if it never restores one.
  - { apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots], verbs: [get, list, watch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: 'kubeseed:ebs-csi-controller' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'kubeseed:ebs-csi-controller' }
subjects: [{ kind: ServiceAccount, name: ebs-csi-controller, namespace: kube-system }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: 'kubeseed:ebs-csi-controller', namespace: kube-system }
rules:
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, create, update, delete] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: 'kubeseed:ebs-csi-controller', namespace: kube-system }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: 'kubeseed:ebs-csi-controller' }
subjects: [{ kind: ServiceAccount, name: ebs-csi-controller, namespace: kube-system }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: ebs-csi-controller, namespace: kube-system }
spec:
  replicas: <<replicas>>
  selector: { matchLabels: { k8s-app: ebs-csi-controller } }
  template:
    metadata: { labels: { k8s-app: ebs-csi-controller } }
    spec:
      serviceAccountName: ebs-csi-controller
      priorityClassName: system-cluster-critical
      dnsPolicy: Default
      # Its token can make any PersistentVolume, which is too much to leave on a worker.
      nodeSelector: { node-role.kubernetes.io/control-plane: '' }
      tolerations: [{ key: node-role.kubernetes.io/control-plane, effect: NoSchedule }]
      topologySpreadConstraints:
        - maxSkew: 1
          minDomains: 2
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector: { matchLabels: { k8s-app: ebs-csi-controller } }
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: ebs-plugin
          image: <<image>>
          args: <<args>>
          livenessProbe: { httpGet: { path: /healthz, port: 9808 }, timeoutSeconds: 3, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /healthz, port: 9808 }, timeoutSeconds: 3 }
          resources: &small { requests: { cpu: 10m, memory: 40Mi }, limits: { memory: 256Mi } }
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts: &socket [{ name: socket, mountPath: /csi }]
        - name: csi-provisioner
          image: <<provisionerImage>>
          args:
            - --csi-address=/csi/csi.sock
            - --leader-election
            - --timeout=60s
            - --feature-gates=<<featureGates>>
            - --default-fstype=ext4
            - --extra-create-metadata
          resources: *small
          securityContext: *confined
          volumeMounts: *socket
        - name: csi-attacher
          image: <<attacherImage>>
          args: [--csi-address=/csi/csi.sock, --leader-election, --timeout=6m]
          resources: *small
          securityContext: *confined
          volumeMounts: *socket
        - name: csi-resizer
          image: <<resizerImage>>
          args:
            - --csi-address=/csi/csi.sock
            - --leader-election
            - --timeout=60s
            - --feature-gates=<<featureGates>>
            - --handle-volume-inuse-error=false
          resources: *small
          securityContext: *confined
          volumeMounts: *socket
        - name: liveness-probe
          image: <<probeImage>>
          args: [--csi-address=/csi/csi.sock]
          resources: *small
          securityContext: *confined
          volumeMounts: *socket
      volumes: [{ name: socket, emptyDir: {} }]
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: ebs-csi-node, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: 'kubeseed:ebs-csi-node' }
rules:
  - { apiGroups: [''], resources: [nodes], verbs: [get] }
  - { apiGroups: [storage.k8s.io], resources: [csinodes], verbs: [get] }
  - { apiGroups: [storage.k8s.io], resources: [volumeattachments], verbs: [get, list, watch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: 'kubeseed:ebs-csi-node' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'kubeseed:ebs-csi-node' }
subjects: [{ kind: ServiceAccount, name: ebs-csi-node, namespace: kube-system }]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: ebs-csi-node, namespace: kube-system }
spec:
  selector: { matchLabels: { k8s-app: ebs-csi-node } }
  updateStrategy: { rollingUpdate: { maxUnavailable: 10% } }
  template:
    metadata: { labels: { k8s-app: ebs-csi-node } }
    spec:
      serviceAccountName: ebs-csi-node
      priorityClassName: system-node-critical
      tolerations: [{ operator: Exists }]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  # Workers only. A master's etcd volume is attached already, so mounting it would take no IAM right.
                  - { key: node.kubernetes.io/group, operator: Exists }
                  # It exits if it starts before the cloud controller has labelled the Node.
                  - { key: topology.kubernetes.io/zone, operator: Exists }
      securityContext: { runAsUser: 0, runAsGroup: 0 }
      containers:
        - name: ebs-plugin
          image: <<image>>
          args:
            - node
            - --endpoint=unix:/csi/csi.sock
            # The metadata service does not answer pods.
            - --metadata-sources=kubernetes
            - --csi-mount-point-prefix=<<kubeletRoot>>/plugins/kubernetes.io/csi/ebs.csi.aws.com/
          env:
            - { name: CSI_NODE_NAME, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
            # Removing its start-up taint would take the right to patch every Node.
            - { name: DISABLE_TAINT_WATCHER, value: 'true' }
          livenessProbe: { httpGet: { path: /healthz, port: 9808 }, timeoutSeconds: 3, failureThreshold: 6 }
          lifecycle: { preStop: { exec: { command: [/bin/aws-ebs-csi-driver, pre-stop-hook] } } }
          resources: &small { requests: { cpu: 10m, memory: 40Mi }, limits: { memory: 256Mi } }
          securityContext: { privileged: true, readOnlyRootFilesystem: true }
          volumeMounts:
            - { name: socket, mountPath: /csi }
            - { name: kubelet, mountPath: <<kubeletRoot>>, mountPropagation: Bidirectional }
            - { name: devices, mountPath: /dev }
        - name: node-driver-registrar
          image: <<registrarImage>>
          args:
            - --csi-address=/csi/csi.sock
            - --kubelet-registration-path=<<kubeletRoot>>/plugins/ebs.csi.aws.com/csi.sock
          resources: *small
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: socket, mountPath: /csi }
            - { name: registry, mountPath: /registration }
            - { name: scratch, mountPath: <<kubeletRoot>>/plugins/ebs.csi.aws.com }
        - name: liveness-probe
          image: <<probeImage>>
          args: [--csi-address=/csi/csi.sock]
          resources: *small
          securityContext: *confined
          volumeMounts: [{ name: socket, mountPath: /csi }]
      volumes:
        - { name: socket, hostPath: { path: <<kubeletRoot>>/plugins/ebs.csi.aws.com, type: DirectoryOrCreate } }
        - { name: registry, hostPath: { path: <<kubeletRoot>>/plugins_registry, type: Directory } }
        - { name: kubelet, hostPath: { path: <<kubeletRoot>>, type: Directory } }
        - { name: devices, hostPath: { path: /dev, type: Directory } }
        - { name: scratch, emptyDir: {} }

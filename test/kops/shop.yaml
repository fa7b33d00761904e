# A cluster in an existing VPC that uses most of what the import knows.
apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  creationTimestamp: '2026-03-01T10:00:00Z'
  name: shop.example.com
spec:
  api:
    loadBalancer: { class: Network, type: Public, idleTimeoutSeconds: 600 }
  additionalSans: [kube.example.com]
  authentication:
    aws:
      backendMode: CRD
      memoryLimit: 64Mi
      identityMappings:
        - { arn: 'arn:aws:iam::111122223333:role/Ops', username: 'ops:{{SessionName}}', groups: [operators] }
        - { arn: 'arn:aws:iam::111122223333:user/deployer', username: deployer }
  authorization:
    rbac: {}
  awsLoadBalancerController: { enabled: true }
  channel: stable
  cloudLabels: { team: shop, kubernetes.io/role: shared }
  cloudProvider: aws
  clusterAutoscaler: { enabled: true, expander: least-waste, skipNodesWithSystemPods: false }
  configBase: s3://example-kops-state/shop.example.com
  containerd:
    registryMirrors:
      docker.io: ['https://mirror.example.com']
  egressProxy:
    httpProxy: { host: proxy.example.com, port: 3128 }
    excludes: corp.example.com,10.99.0.0/16
  etcdClusters:
    - name: main
      leaderElectionTimeout: 2.5s
      heartbeatInterval: 250ms
      manager:
        backupInterval: 30m0s
        backupRetentionDays: 30
        env:
          - { name: ETCD_SNAPSHOT_COUNT, value: '20000' }
          - { name: ETCD_MANAGER_DAILY_BACKUPS_RETENTION, value: 30d }
      etcdMembers:
        - { name: a, instanceGroup: control-plane-a, encryptedVolume: true, volumeSize: 30 }
        - { name: b, instanceGroup: control-plane-b, encryptedVolume: true, volumeSize: 30 }
        - { name: c, instanceGroup: control-plane-c, encryptedVolume: true, volumeSize: 30 }
    - name: events
      etcdMembers:
        - { name: a, instanceGroup: control-plane-a }
  fileAssets:
    - name: audit
      path: /srv/kubernetes/kube-apiserver/audit.yaml
      roles: [ControlPlane]
      content: |
        apiVersion: audit.k8s.io/v1
        kind: Policy
        rules: [{ level: Metadata }]
    - { name: motd, path: /etc/shop/motd, mode: '0644', content: "Welcome\n" }
  hooks:
    - name: mark
      before: [kubelet.service]
      manifest: |
        Type=oneshot
        ExecStart=/usr/bin/touch /var/marked
    - execContainer: { image: example.com/setup }
  iam:
    allowContainerRegistry: true
    serviceAccountExternalPermissions:
      - name: web
        namespace: shop
        aws: { policyARNs: ['arn:aws:iam::111122223333:policy/Web'] }
  kubeAPIServer:
    auditLogMaxBackups: 3
    auditPolicyFile: /srv/kubernetes/kube-apiserver/audit.yaml
    cpuRequest: 500m
    enableAdmissionPlugins: [NodeRestriction, AlwaysPullImages, PodSecurityPolicy]
    eventTTL: 3h0m0s
    insecurePort: 0
    oidcClientID: kubernetes
    oidcIssuerURL: https://login.example.com
    oidcRequiredClaim: [hd=example.com]
    securePort: 443
  kubeControllerManager:
    logLevel: 3
    leaderElection: { leaderElectLeaseDuration: 30s }
  kubelet:
    anonymousAuth: False
    imageGCHighThresholdPercent: 82
    kubeReserved: { cpu: 100m, memory: 256Mi }
    shutdownGracePeriod: 45s
  kubernetesApiAccess: [203.0.113.0/24, '2001:db8::/32']
  kubernetesVersion: 1.34.3
  masterKubelet: { maxPods: 30 }
  masterPublicName: api.shop.example.com
  networkCIDR: 10.20.0.0/16
  networkID: vpc-0123abcd
  networking:
    cilium: { enableEncryption: true }
  nonMasqueradeCIDR: 172.24.0.0/13
  rollingUpdate: { maxSurge: 25% }
  serviceAccountIssuerDiscovery: { discoveryStore: 's3://example-issuer/shop', enableAWSOIDCProvider: true }
  sshAccess: [203.0.113.0/24]
  subnets:
    - { name: a, id: subnet-0a, type: Private, zone: eu-west-1a }
    - { name: b, id: subnet-0b, type: Private, zone: eu-west-1b }
    - { name: c, id: subnet-0c, type: Private, zone: eu-west-1c }
    - { name: batch-a, id: subnet-1a, type: Private, zone: eu-west-1a }
    - { name: utility-a, id: subnet-2a, type: Utility, zone: eu-west-1a }
    - { name: utility-b, id: subnet-2b, type: Utility, zone: eu-west-1b }
    - { name: utility-c, id: subnet-2c, type: Utility, zone: eu-west-1c }
  sysctlParameters: [net.ipv4.tcp_keepalive_time=123]
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: { name: control-plane-a, labels: { kops.k8s.io/cluster: shop.example.com } }
spec: { role: Master, machineType: m6i.large, minSize: 1, maxSize: 1, subnets: [a], nodeLabels: { tier: control } }
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: { name: control-plane-b }
spec: { role: Master, machineType: m6i.large, minSize: 1, maxSize: 1, subnets: [b], nodeLabels: { tier: control } }
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: { name: control-plane-c }
spec: { role: Master, machineType: m5.large, minSize: 1, maxSize: 1, subnets: [c], nodeLabels: { tier: control } }
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: { name: web }
spec:
  role: Node
  image: 099720109477/ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-20260201
  machineType: m6i.xlarge
  minSize: 2
  maxSize: 10
  rootVolumeSize: 100
  subnets: [a, b]
  nodeLabels: { tier: web, kops.k8s.io/instancegroup: web, node-role.kubernetes.io/web: '' }
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: { name: Batch.Spot }
spec:
  role: Node
  minSize: 0
  maxSize: 8
  mixedInstancesPolicy: { instances: [c6i.xlarge, c5.xlarge], onDemandAboveBase: 0, onDemandBase: 1 }
  subnets: [batch-a]
  taints: ['batch=true:NoSchedule']
  rollingUpdate: { maxSurge: 4 }
  kubelet: { maxPods: 40, kubeReserved: { memory: 1Gi } }
  fileAssets:
    - { name: motd, path: /etc/shop/motd, isBase64: true, content: QmF0Y2gK }
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: { name: bastions }
spec: { role: Bastion, machineType: t3.micro, subnets: [utility-a] }

/**
 * Names from older releases, and names that help hides. They are only candidates: the real binaries say which of
 * them still work and which are gone.
 */

const words = (text: string) => text.trim().split(/\s+/);

const KLOG = words(`
  add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr one-output
  skip-headers skip-log-headers stderrthreshold experimental-logging-sanitization azure-container-registry-config`);

export const FORMER_FLAGS: Partial<Record<string, string[]>> = {
  'kube-apiserver': words(`
    address admission-control apiserver-count audit-dynamic-configuration audit-webhook-batch-initial-backoff
    basic-auth-file cloud-config cloud-provider cloud-provider-gce-l7lb-src-cidrs cloud-provider-gce-lb-src-cidrs
    default-watch-cache-size deserialization-cache-size enable-logs-handler enable-swagger-ui etcd-quorum-read
    experimental-encryption-provider-config identity-lease-duration-seconds identity-lease-renew-interval-seconds
    insecure-bind-address insecure-port kubelet-https kubelet-port kubelet-read-only-port master-service-namespace
    port repair-malformed-updates service-account-api-audiences ssh-keyfile ssh-user target-ram-mb`).concat(KLOG),
  'kube-controller-manager': words(`
    address allow-untagged-cloud cloud-provider-gce-lb-src-cidrs deleting-pods-burst deleting-pods-qps
    deployment-controller-sync-period enable-taint-manager experimental-cluster-signing-duration
    horizontal-pod-autoscaler-downscale-delay horizontal-pod-autoscaler-upscale-delay
    horizontal-pod-autoscaler-use-rest-clients node-sync-period pod-eviction-timeout port register-retry-count
    volume-host-allow-local-loopback volume-host-cidr-denylist`).concat(KLOG),
  'kube-scheduler': words(`
    address algorithm-provider hard-pod-affinity-symmetric-weight lock-object-name lock-object-namespace
    policy-config-file policy-configmap policy-configmap-namespace port scheduler-name
    use-legacy-policy-config`).concat(KLOG),
  kubelet: words(`
    allow-privileged cadvisor-port cloud-config cni-bin-dir cni-cache-dir cni-conf-dir container-runtime
    docker-endpoint dynamic-config-dir experimental-kernel-memcg-notification image-pull-progress-deadline
    iptables-drop-bit iptables-masquerade-bit keep-terminated-pod-volumes master-service-namespace network-plugin
    network-plugin-mtu non-masquerade-cidr register-schedulable seccomp-profile-root`).concat(KLOG),
  'kube-proxy': words('cleanup-ipvs masquerade-bit proxy-port-range healthz-port metrics-port udp-timeout').concat(
    KLOG,
  ),
  etcd: words('experimental-max-learners unsafe-no-fsync enable-grpc-gateway tls-min-version tls-max-version'),
};

export const FORMER_PLUGINS = words(`
  DenyEscalatingExec DenyExecOnPrivileged Initializers PersistentVolumeLabel PodPreset PodSecurityPolicy
  SecurityContextDeny`);

export const FORMER_GATES = words(`
  APIPriorityAndFairness CronJobTimeZone CSIMigration CSIMigrationAWS DynamicKubeletConfig EphemeralContainers
  IPv6DualStack PodSecurity RemoveSelfLink SeccompDefault ServerSideApply TTLAfterFinished ValidatingAdmissionPolicy`);

export const FORMER_CONTROLLERS = words(`
  attachdetach bootstrapsigner cloud-node-lifecycle clusterrole-aggregation cronjob csrapproving csrcleaner csrsigning
  daemonset deployment disruption endpoint endpointslice endpointslicemirroring ephemeral-volume garbagecollector
  horizontalpodautoscaling job legacy-service-account-token-cleaner namespace nodeipam nodelifecycle
  persistentvolume-binder persistentvolume-expander podgc pv-protection pvc-protection replicaset
  replicationcontroller resource-claim-controller resourcequota root-ca-cert-publisher route service serviceaccount
  serviceaccount-token statefulset storage-version-gc tokencleaner ttl ttl-after-finished`);

/** The fields of kubelet's and the scheduler's files that differ from their flags in more than case and punctuation. */
const FLAG_OF_FIELD: Partial<Record<string, string>> = {
  'authentication.anonymous.enabled': 'anonymous-auth',
  'authentication.webhook.enabled': 'authentication-token-webhook',
  'authentication.webhook.cacheTTL': 'authentication-token-webhook-cache-ttl',
  'authentication.x509.clientCAFile': 'client-ca-file',
  'clientConnection.burst': 'kube-api-burst',
  'clientConnection.contentType': 'kube-api-content-type',
  'clientConnection.qps': 'kube-api-qps',
  contentType: 'kube-api-content-type',
  eventRecordQPS: 'event-qps',
  imageGCHighThresholdPercent: 'image-gc-high-threshold',
  imageGCLowThresholdPercent: 'image-gc-low-threshold',
  imageMinimumGCAge: 'minimum-image-ttl-duration',
  'leaderElection.leaseDuration': 'leader-elect-lease-duration',
  'leaderElection.renewDeadline': 'leader-elect-renew-deadline',
  'leaderElection.resourceLock': 'leader-elect-resource-lock',
  'leaderElection.retryPeriod': 'leader-elect-retry-period',
  'logging.flushFrequency': 'log-flush-frequency',
  // Not splitStream: kubelet resets that field to its flag's default, so no rule of the flag applies to it.
  'logging.options.json.infoBufferSize': 'log-json-info-buffer-size',
  'logging.options.text.infoBufferSize': 'log-text-info-buffer-size',
  'logging.verbosity': 'v',
  'logging.vmodule': 'vmodule',
  podPidsLimit: 'pod-max-pids',
  registryPullQPS: 'registry-qps',
  reservedSystemCPUs: 'reserved-cpus',
  serverTLSBootstrap: 'rotate-server-certificates',
  staticPodURL: 'manifest-url',
};

/** The same text for a flag and for the field that it overrides, such as `max-pods` and `maxPods`. */
export function identityOf(name: string): string {
  const flag = Object.hasOwn(FLAG_OF_FIELD, name) ? FLAG_OF_FIELD[name] : undefined;
  return (flag ?? name).replace(/[-.]/g, '').toLowerCase();
}

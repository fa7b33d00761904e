name: demo
kubernetesVersion: 1.36.3
apiServer:
  flags:
    admission-control: AlwaysPullImages
    admission-control-config-file: /opt/policy/admission.yaml
    audit-log-maxage: 90
files:
  - path: /opt/policy/admission.yaml
    content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins: [{ name: ResourceQuota, path: /srv/policy/quota.yaml }]
  - path: /srv/policy/quota.yaml
    content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: ResourceQuotaConfiguration
kubelet:
  flags: { node-labels: example.com/tier=control, max-pods: 50 }

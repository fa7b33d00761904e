apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins: [{ name: ResourceQuota, path: /srv/policy/quota.yaml }]

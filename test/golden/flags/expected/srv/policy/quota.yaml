apiVersion: apiserver.config.k8s.io/v1
kind: ResourceQuotaConfiguration

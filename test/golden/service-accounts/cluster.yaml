name: demo
kubernetesVersion: 1.36.3
serviceAccounts:
  issuer: https://oidc.example.com/demo
  extraIssuers: [https://kubernetes.default.svc.cluster.local]

name: demo
kubernetesVersion: 1.36.3
authentication:
  oidc:
    issuerUrl: https://id.example.com
    clientId: kubernetes
    usernameClaim: preferred_username
    usernamePrefix: 'oidc:'
    groupsClaim: groups
    groupsPrefix: 'oidc:'
    requiredClaims: { tier: staff }

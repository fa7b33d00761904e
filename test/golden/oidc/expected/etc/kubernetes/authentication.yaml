apiVersion: apiserver.config.k8s.io/v1
kind: AuthenticationConfiguration
jwt:
  - issuer:
      url: https://id.example.com
      audiences:
        - kubernetes
    claimMappings:
      username:
        claim: preferred_username
        prefix: "oidc:"
      groups:
        claim: groups
        prefix: "oidc:"
    claimValidationRules:
      - claim: tier
        requiredValue: staff
    userValidationRules:
      - expression: '!user.username.startsWith("system:") && !(user.username in ["kube-apiserver-kubelet-client"]) && user.groups.all(group, !group.startsWith("system:") && !(group in ["kubeseed:admins","kubeseed:bootstrappers","kubeseed:kubelet-clients"]))'
        message: the token claims a user or group that is reserved for the cluster
anonymous:
  enabled: true
  conditions:
    - path: /healthz
    - path: /livez
    - path: /readyz

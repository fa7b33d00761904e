name: demo
kubernetesVersion: 1.36.3
authentication:
  staticTokens:
    - { user: monitor, groups: [viewers, robots] }
    - { user: 'ci:deploy' }

name: demo
kubernetesVersion: 1.36.3
audit:
  policyFile: audit.yaml
  logPath: '-'
  webhook: { url: 'https://audit.example.com/events' }

name: demo
kubernetesVersion: 1.36.3
authentication:
  webhook: { url: 'http://127.0.0.1:9001/hooks/authn' }

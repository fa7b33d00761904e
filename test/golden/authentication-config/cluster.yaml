name: demo
kubernetesVersion: 1.36.3
authentication: { configFile: authn.yaml }

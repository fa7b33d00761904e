name: demo
kubernetesVersion: 1.36.3

name: demo
kubernetesVersion: 1.36.3
cloudController: { enabled: false }

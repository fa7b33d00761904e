name: demo
kubernetesVersion: 1.36.3
trustedCaFiles: [root.pem]

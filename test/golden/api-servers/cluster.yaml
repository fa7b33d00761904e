name: demo
kubernetesVersion: 1.36.3
apiServers: { min: 2, max: 6 }

name: demo
kubernetesVersion: 1.36.3
encryption: { configFile: encryption.yaml }
staticPods: [kms-plugin.yaml]

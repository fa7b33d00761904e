name: demo
kubernetesVersion: 1.36.3
artifacts: { imageRegistry: registry.example.com/mirror, mirrorImages: false }

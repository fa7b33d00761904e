name: demo
kubernetesVersion: 1.36.3
workers:
  - { name: gpu, labels: { team: blue }, taints: ['gpu=true:NoSchedule'] }

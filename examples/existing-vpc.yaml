# One master on Graviton, with spot workers, in a VPC that you have. Synth makes no look-up.
name: sandbox
kubernetesVersion: 1.36.3

network:
  vpcId: vpc-0123456789abcdef0
  vpcCidr: 10.20.0.0/16
  subnets:
    - { id: subnet-0123456789abcdef0, zone: eu-west-1a }

masters: { count: 1, instanceType: m7g.large }

workers:
  - { name: spot, min: 1, max: 10, instanceType: m7g.large, spot: true }

terminationProtection: false

# yaml-language-server: $schema=assets/cluster.schema.json
# Only name and kubernetesVersion are required. docs/configuration.md lists every key.
name: demo
kubernetesVersion: 1.36.3

masters:
  count: 3
  instanceType: m7i.large

workers:
  - { name: general, min: 1, max: 5 }

# authentication:
#   mapRoles:
#     - { roleArn: 'arn:aws:iam::111122223333:role/Ops', username: 'ops:{{SessionName}}', groups: [viewers] }

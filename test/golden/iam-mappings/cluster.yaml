name: demo
kubernetesVersion: 1.36.3
authentication:
  mapRoles:
    - { roleArn: 'arn:aws:iam::111122223333:role/teams/blue/Ops', username: 'ops:{{SessionName}}', groups: [viewers] }
  mapUsers:
    - { userArn: 'arn:aws:iam::111122223333:user/ci', username: ci, groups: [deployers] }
  awsAuthFile: aws-auth.yaml

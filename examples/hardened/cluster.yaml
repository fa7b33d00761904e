# A public endpoint for one office, single sign-on, an audit policy, frequent backups and alarms.
name: prod
kubernetesVersion: 1.36.3

endpoint:
  public: true
  allowedCidrs: [203.0.113.0/24]
  extraNames: [kubernetes.example.com]

authentication:
  adminPrincipals: ['arn:aws:iam::111122223333:role/Platform']
  oidc: { issuerUrl: 'https://id.example.com', clientId: kubernetes, groupsClaim: groups, groupsPrefix: 'oidc:' }

audit: { policyFile: audit.yaml }

backupInterval: 15m
backupRetention: 30d
alarmTopicArn: arn:aws:sns:eu-west-1:111122223333:on-call

workers:
  - { name: general, min: 3, max: 20 }
  - { name: batch, min: 0, max: 50, spot: true, taints: ['batch=true:NoSchedule'] }

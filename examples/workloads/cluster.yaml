# An application with an IAM role, a volume and a chart, on a cluster whose logs outlast its nodes.
name: apps
kubernetesVersion: 1.36.3

serviceAccounts:
  roles:
    - { namespace: reports, name: reports, policyArns: ['arn:aws:iam::111122223333:policy/ReadReports'] }

addons:
  ebsCsi: { enabled: true }
  manifests: [claim.yaml]
  charts:
    - name: reports
      chart: charts/reports
      namespace: reports
      values: { image: 'registry.example.com/reports:1.4.0', serviceAccount: reports, claim: cache }

logging: { types: [audit, apiServer], retention: 90d }

workers:
  - { name: general, min: 2, max: 6 }

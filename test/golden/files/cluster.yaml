name: demo
kubernetesVersion: 1.36.3
files:
  - { path: /opt/team/run.sh, content: "echo $HOME `id`\n", mode: '0750', owner: '1000:1000' }
  - { path: /opt/team/data.bin, s3Uri: 's3://shared-files/data.bin' }
  - { path: /opt/team/licence, secretArn: 'arn:aws:secretsmanager:eu-west-1:111122223333:secret:licence-AbCdEf' }
units:
  - { name: greet.service, content: "[Service]\nExecStart=/opt/team/run.sh\n" }

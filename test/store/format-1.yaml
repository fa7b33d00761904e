# A store of format 1, by key. Every later release has to open it, so add to it and change nothing.
v1/cluster.json: '{"name":"demo","kubernetesVersion":"1.34.3","etcdVersion":"3.6.14","serviceCidr":"100.64.0.0/13","podCidr":"100.96.0.0/11","endpoint":"https://demo.example.com:6443","certificateAuthorityData":"Y2E=","adminRoleArn":"arn:aws:iam::111122223333:role/Admin","breakGlassFunction":"break-glass","targetGroupArn":"arn:aws:elasticloadbalancing:eu-west-1:111122223333:targetgroup/demo/1","masters":[{"slot":"master-0","address":"10.0.0.4","group":"group-0"}]}'
v1/private/authorities/cluster/1.json: '{"certificate":@CLUSTER_CA@,"key":@CLUSTER_CA_KEY@}'
v1/private/authorities/etcd/1.json: '{"certificate":@ETCD_CA@,"key":@ETCD_CA_KEY@}'
v1/private/authorities/front-proxy/1.json: '{"certificate":@PROXY_CA@,"key":@PROXY_CA_KEY@}'
v1/private/signing-keys/service-account/1.pem: '@SIGNING_KEY@'
v1/private/leaf-keys/masters/master-0/apiserver.pem: '@LEAF_KEY@'
v1/private/secrets/encryption/1: 'AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA='
v1/private/memos/6585c49890862656d3454a490b0594356ed774c5c76a49d1578dbcc20c00f367: '{"imageId":"ami-1","architecture":"amd64","rootDevice":"/dev/sda1"}'
v1/private/memos/7e67970fbaa7743f53d54d0651fd011660ef5687201833cc4307d303fdecccdf: '"11507a0e2f5e69d5dfa40a62a1bd7b6ee57e6bcd85c67c9b8431b36fff21c437"'
v1/private/holders/36f799eb34d260a51fcc945e2503f2dba544d228ea329f2ccb79f59e022a8dd8/8044642eb015ad5c52ce2497335257344a334c2bf99e6464ff27508f0058d405: 'Revision'
v1/private/retired/71a4905765fe07033b4ca0441c6468b620f8fb87ae302dcbc8c66072bf43face: '2026-01-01T00:00:00.000Z'
v1/private/published: '2026-01-01T00:00:00.000Z'
v1/private/health.json: '{}'
v1/artifacts/1ca4bc7eb9b3d6f1e205da9cfab437c89d3760d0765a29a6bcbccf4ad51a2cb1: 'kubelet'
v1/nodes/masters/objects/11507a0e2f5e69d5dfa40a62a1bd7b6ee57e6bcd85c67c9b8431b36fff21c437: 'new'
v1/nodes/masters/objects/cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4: 'old'
v1/nodes/masters/revisions/36f799eb34d260a51fcc945e2503f2dba544d228ea329f2ccb79f59e022a8dd8: |
  file 11507a0e2f5e69d5dfa40a62a1bd7b6ee57e6bcd85c67c9b8431b36fff21c437 0644 0:0 v1/nodes/masters/objects/11507a0e2f5e69d5dfa40a62a1bd7b6ee57e6bcd85c67c9b8431b36fff21c437 /etc/team/a note
  file 1ca4bc7eb9b3d6f1e205da9cfab437c89d3760d0765a29a6bcbccf4ad51a2cb1 0755 0:0 v1/artifacts/1ca4bc7eb9b3d6f1e205da9cfab437c89d3760d0765a29a6bcbccf4ad51a2cb1 /usr/local/bin/kubelet
  live v1/nodes/masters/live/master-0/certificates
  start kubelet.service
v1/nodes/masters/revisions/71a4905765fe07033b4ca0441c6468b620f8fb87ae302dcbc8c66072bf43face: |
  file cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4 0644 0:0 v1/nodes/masters/objects/cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4 /etc/team/a note
  file 1ca4bc7eb9b3d6f1e205da9cfab437c89d3760d0765a29a6bcbccf4ad51a2cb1 0755 0:0 v1/artifacts/1ca4bc7eb9b3d6f1e205da9cfab437c89d3760d0765a29a6bcbccf4ad51a2cb1 /usr/local/bin/kubelet
  live v1/nodes/masters/live/master-0/certificates
  start kubelet.service
v1/nodes/masters/live/master-0/certificates: |
  checksum @CHECKSUM@
  inline @LEAF_HASH@ 0600 0:0 base64:@LEAF@ /etc/kubernetes/pki/apiserver.crt
v1/orders/backup.json: '{"id":"order-1","reason":"schedule"}'
v1/orders/restore.json: 'null'
v1/answers/order-1/leader.json: '{"state":"done","detail":"20261201T070000Z"}'
v1/backups/20261201T070000Z/backup.json: '{"id":"20261201T070000Z","time":"2026-12-01T07:00:00.000Z","reason":"schedule","sha256":"16a0eeb0791b6c92451fd284dd9f599e0a7dbe7f6ebea6e2d2d06c7f74aec112","bytes":8,"keys":412,"revision":"36f799eb34d260a51fcc945e2503f2dba544d228ea329f2ccb79f59e022a8dd8","kubernetesVersion":"1.34.3","etcdVersion":"3.6.14"}'
v1/backups/20261201T070000Z/snapshot.db.gz: 'snapshot'
v1/boots/masters/1796100000-i-1.json: '{"instance":"i-1","revision":"36f799eb34d260a51fcc945e2503f2dba544d228ea329f2ccb79f59e022a8dd8","started":1796100000,"outcome":"failed","steps":[{"name":"seed","began":0,"ended":4.2},{"name":"etcd","began":4.5}],"failure":{"step":"etcd","reason":"there is no quorum","log":["dial tcp: i/o timeout"]}}'
v1/status/master-0.json: '{"time":"2026-12-01T07:00:00.000Z","instance":"i-1","revision":"36f799eb34d260a51fcc945e2503f2dba544d228ea329f2ccb79f59e022a8dd8","certificateExpires":"2027-12-01T07:00:00.000Z","volumeUsedPercent":3}'

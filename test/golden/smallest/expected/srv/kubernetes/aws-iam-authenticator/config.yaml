clusterID: demo
server:
  port: 21364
  partition: <kubeseed:value:partition>
  mapRoles:
    - roleARN: <kubeseed:value:admin-role>
      username: kubeseed:admin:{{SessionName}}
      groups:
        - kubeseed:admins
    - roleARN: <kubeseed:value:master-role>
      username: kubeseed:node:{{SessionName}}
      groups: []
    - roleARN: <kubeseed:value:worker-role>
      username: system:node:{{SessionName}}
      groups:
        - system:nodes
  mapUsers: []

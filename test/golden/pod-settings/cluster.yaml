name: demo
kubernetesVersion: 1.36.3
apiServer:
  image: registry.example.com/kube-apiserver:patched
  env: { GOMEMLIMIT: 3GiB }
  resources: { requests: { memory: 2Gi }, limits: { cpu: 2, memory: 4Gi } }
  seLinux: { type: control_plane_t }
  mounts: [{ path: /etc/ssl/certs }]
  logFile: '-'

apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
staticPodPath: /etc/kubernetes/manifests
cgroupDriver: systemd
port: 10250
authentication:
  anonymous:
    enabled: false
  webhook:
    enabled: true
  x509:
    clientCAFile: /etc/kubernetes/pki/ca.crt
authorization:
  mode: Webhook
rotateCertificates: true
serverTLSBootstrap: true
clusterDNS:
  - 100.64.0.10
clusterDomain: cluster.local
resolvConf: /run/systemd/resolve/resolv.conf
readOnlyPort: 0
kubeReserved:
  cpu: 50m
  memory: 512Mi
systemReserved:
  cpu: 50m
  memory: 256Mi

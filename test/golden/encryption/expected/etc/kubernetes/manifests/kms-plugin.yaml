apiVersion: v1
kind: Pod
metadata: { name: kms-plugin, namespace: kube-system }
spec:
  hostNetwork: true
  containers:
    - name: kms-plugin
      image: registry.example.com/kms-plugin:1
      args: [--listen=/var/run/kms/plugin.sock]
      volumeMounts: [{ name: socket, mountPath: /var/run/kms }]
  volumes: [{ name: socket, hostPath: { path: /var/run/kms, type: DirectoryOrCreate } }]

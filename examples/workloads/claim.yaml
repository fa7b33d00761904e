# It names no class, and so gets an encrypted gp3 volume.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: cache, namespace: reports }
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 20Gi } }

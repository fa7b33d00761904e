apiVersion: apps/v1
kind: Deployment
metadata:
  name: '{{ .Release.Name }}'
spec:
  # The volume attaches to one node at a time.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: '{{ .Release.Name }}' }
  template:
    metadata:
      labels: { app: '{{ .Release.Name }}' }
    spec:
      serviceAccountName: '{{ .Values.serviceAccount }}'
      containers:
        - name: reports
          image: '{{ .Values.image }}'
          volumeMounts: [{ name: cache, mountPath: /var/cache/reports }]
      volumes:
        - { name: cache, persistentVolumeClaim: { claimName: '{{ .Values.claim }}' } }

apiVersion: v1
kind: Pod
metadata:
  name: aws-iam-authenticator
  namespace: kube-system
  labels:
    component: aws-iam-authenticator
    tier: control-plane
spec:
  hostNetwork: true
  priority: 2000001000
  priorityClassName: system-node-critical
  securityContext:
    runAsUser: 10000
    runAsGroup: 10000
    seLinuxOptions:
      type: spc_t
      level: s0
    seccompProfile:
      type: RuntimeDefault
  containers:
    - name: aws-iam-authenticator
      image: registry.example.com/mirror/eks-distro/kubernetes-sigs/aws-iam-authenticator:v0.7.18-cvefix-eks-1-36-7
      imagePullPolicy: IfNotPresent
      args:
        - server
        - --config=/srv/kubernetes/aws-iam-authenticator/config.yaml
        - --kubeconfig-pregenerated=true
        - --state-dir=/srv/kubernetes/aws-iam-authenticator
      env:
        - name: AWS_REGION
          value: <kubeseed:value:region>
      ports:
        - containerPort: 21364
          hostPort: 21364
      resources:
        requests:
          cpu: 50m
      securityContext:
        allowPrivilegeEscalation: false
      startupProbe:
        tcpSocket:
          host: 127.0.0.1
          port: 21364
        periodSeconds: 2
        timeoutSeconds: 15
        failureThreshold: 150
      livenessProbe:
        tcpSocket:
          host: 127.0.0.1
          port: 21364
        periodSeconds: 10
        timeoutSeconds: 15
        failureThreshold: 8
      volumeMounts:
        - name: host-0
          mountPath: /srv/kubernetes/aws-iam-authenticator
          readOnly: true
  volumes:
    - name: host-0
      hostPath:
        path: /srv/kubernetes/aws-iam-authenticator
        type: Directory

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
      image: public.ecr.aws/eks-distro/kubernetes-sigs/aws-iam-authenticator:v0.7.18-cvefix-eks-1-36-7
      imagePullPolicy: IfNotPresent
      args:
        - server
        - --config=/srv/kubernetes/aws-iam-authenticator/config.yaml
        - --kubeconfig-pregenerated=true
        - --state-dir=/srv/kubernetes/aws-iam-authenticator
      env:
        - name: AWS_REGION
          value: <kubeseed:value:region>
        - name: HTTPS_PROXY
          value: http://proxy.example.com:3128
        - name: HTTP_PROXY
          value: http://proxy.example.com:3128
        - name: NO_PROXY
          value: localhost,127.0.0.1,169.254.169.254,10.0.0.0/16,100.96.0.0/11,100.64.0.0/13,.svc,.cluster.local,<kubeseed:value:endpoint>,s3.<kubeseed:value:region>.<kubeseed:value:url-suffix>,.s3.<kubeseed:value:region>.<kubeseed:value:url-suffix>,.corp.example.com
        - name: http_proxy
          value: http://proxy.example.com:3128
        - name: https_proxy
          value: http://proxy.example.com:3128
        - name: no_proxy
          value: localhost,127.0.0.1,169.254.169.254,10.0.0.0/16,100.96.0.0/11,100.64.0.0/13,.svc,.cluster.local,<kubeseed:value:endpoint>,s3.<kubeseed:value:region>.<kubeseed:value:url-suffix>,.s3.<kubeseed:value:region>.<kubeseed:value:url-suffix>,.corp.example.com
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

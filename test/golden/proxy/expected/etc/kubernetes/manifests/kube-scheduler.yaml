apiVersion: v1
kind: Pod
metadata:
  name: kube-scheduler
  namespace: kube-system
  labels:
    component: kube-scheduler
    tier: control-plane
spec:
  hostNetwork: true
  priority: 2000001000
  priorityClassName: system-node-critical
  securityContext:
    runAsUser: 0
    runAsGroup: 0
    seLinuxOptions:
      type: spc_t
      level: s0
    seccompProfile:
      type: RuntimeDefault
  containers:
    - name: kube-scheduler
      image: registry.k8s.io/kube-scheduler:v1.36.3
      imagePullPolicy: IfNotPresent
      command:
        - /go-runner
        - -log-file=/var/log/kubernetes/kube-scheduler/kube-scheduler.log
        - -also-stdout
        - /usr/local/bin/kube-scheduler
      args:
        - --authentication-kubeconfig=/etc/kubernetes/scheduler.conf
        - --authentication-skip-lookup=true
        - --authorization-kubeconfig=/etc/kubernetes/scheduler.conf
        - --bind-address=127.0.0.1
        - --client-ca-file=/etc/kubernetes/pki/ca.crt
        - --kubeconfig=/etc/kubernetes/scheduler.conf
        - --leader-elect=true
        - --profiling=false
        - --secure-port=10259
      env:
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
        - containerPort: 10259
          hostPort: 10259
      resources:
        requests:
          cpu: 100m
      securityContext:
        allowPrivilegeEscalation: false
      startupProbe:
        httpGet:
          scheme: HTTPS
          host: 127.0.0.1
          port: 10259
          path: /healthz
        periodSeconds: 2
        timeoutSeconds: 15
        failureThreshold: 150
      livenessProbe:
        httpGet:
          scheme: HTTPS
          host: 127.0.0.1
          port: 10259
          path: /healthz
        periodSeconds: 10
        timeoutSeconds: 15
        failureThreshold: 8
      volumeMounts:
        - name: host-0
          mountPath: /etc/kubernetes/pki/ca.crt
          readOnly: true
        - name: host-1
          mountPath: /etc/kubernetes/pki/scheduler
          readOnly: true
        - name: host-2
          mountPath: /etc/kubernetes/scheduler.conf
          readOnly: true
        - name: host-3
          mountPath: /var/log/kubernetes/kube-scheduler
          readOnly: false
  volumes:
    - name: host-0
      hostPath:
        path: /etc/kubernetes/pki/ca.crt
        type: File
    - name: host-1
      hostPath:
        path: /etc/kubernetes/pki/scheduler
        type: Directory
    - name: host-2
      hostPath:
        path: /etc/kubernetes/scheduler.conf
        type: File
    - name: host-3
      hostPath:
        path: /var/log/kubernetes/kube-scheduler
        type: DirectoryOrCreate

apiVersion: v1
kind: Pod
metadata:
  name: kube-controller-manager
  namespace: kube-system
  labels:
    component: kube-controller-manager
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
    - name: kube-controller-manager
      image: registry.k8s.io/kube-controller-manager:v1.36.3
      imagePullPolicy: IfNotPresent
      command:
        - /go-runner
        - -log-file=/var/log/kubernetes/kube-controller-manager/kube-controller-manager.log
        - -also-stdout
        - /usr/local/bin/kube-controller-manager
      args:
        - --allocate-node-cidrs=true
        - --authentication-kubeconfig=/etc/kubernetes/controller-manager.conf
        - --authentication-skip-lookup=true
        - --authorization-kubeconfig=/etc/kubernetes/controller-manager.conf
        - --bind-address=127.0.0.1
        - --client-ca-file=/etc/kubernetes/pki/ca.crt
        - --cluster-cidr=100.96.0.0/11
        - --cluster-name=demo
        - --cluster-signing-cert-file=/etc/kubernetes/pki/ca-signer.crt
        - --cluster-signing-key-file=/etc/kubernetes/pki/ca.key
        - --controllers=*
        - --kubeconfig=/etc/kubernetes/controller-manager.conf
        - --leader-elect=true
        - --profiling=false
        - --root-ca-file=/etc/kubernetes/pki/ca.crt
        - --secure-port=10257
        - --service-account-private-key-file=/etc/kubernetes/pki/sa.key
        - --service-cluster-ip-range=100.64.0.0/13
        - --terminated-pod-gc-threshold=1000
        - --use-service-account-credentials=true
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
        - containerPort: 10257
          hostPort: 10257
      resources:
        requests:
          cpu: 200m
      securityContext:
        allowPrivilegeEscalation: false
      startupProbe:
        httpGet:
          scheme: HTTPS
          host: 127.0.0.1
          port: 10257
          path: /healthz
        periodSeconds: 2
        timeoutSeconds: 15
        failureThreshold: 150
      livenessProbe:
        httpGet:
          scheme: HTTPS
          host: 127.0.0.1
          port: 10257
          path: /healthz
        periodSeconds: 10
        timeoutSeconds: 15
        failureThreshold: 8
      volumeMounts:
        - name: host-0
          mountPath: /etc/kubernetes/controller-manager.conf
          readOnly: true
        - name: host-1
          mountPath: /etc/kubernetes/pki/ca-signer.crt
          readOnly: true
        - name: host-2
          mountPath: /etc/kubernetes/pki/ca.crt
          readOnly: true
        - name: host-3
          mountPath: /etc/kubernetes/pki/ca.key
          readOnly: true
        - name: host-4
          mountPath: /etc/kubernetes/pki/controller-manager
          readOnly: true
        - name: host-5
          mountPath: /etc/kubernetes/pki/sa.key
          readOnly: true
        - name: host-6
          mountPath: /var/log/kubernetes/kube-controller-manager
          readOnly: false
  volumes:
    - name: host-0
      hostPath:
        path: /etc/kubernetes/controller-manager.conf
        type: File
    - name: host-1
      hostPath:
        path: /etc/kubernetes/pki/ca-signer.crt
        type: File
    - name: host-2
      hostPath:
        path: /etc/kubernetes/pki/ca.crt
        type: File
    - name: host-3
      hostPath:
        path: /etc/kubernetes/pki/ca.key
        type: File
    - name: host-4
      hostPath:
        path: /etc/kubernetes/pki/controller-manager
        type: Directory
    - name: host-5
      hostPath:
        path: /etc/kubernetes/pki/sa.key
        type: File
    - name: host-6
      hostPath:
        path: /var/log/kubernetes/kube-controller-manager
        type: DirectoryOrCreate

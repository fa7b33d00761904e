apiVersion: v1
kind: Pod
metadata:
  name: cloud-controller-manager
  namespace: kube-system
  labels:
    component: cloud-controller-manager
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
    - name: cloud-controller-manager
      image: registry.k8s.io/provider-aws/cloud-controller-manager:v1.36.1
      imagePullPolicy: IfNotPresent
      args:
        - --authentication-kubeconfig=/etc/kubernetes/cloud-controller-manager.conf
        - --authentication-skip-lookup=true
        - --authorization-kubeconfig=/etc/kubernetes/cloud-controller-manager.conf
        - --bind-address=127.0.0.1
        - --client-ca-file=/etc/kubernetes/pki/ca.crt
        - --cloud-provider=aws
        - --cluster-name=demo
        - --configure-cloud-routes=false
        - --kubeconfig=/etc/kubernetes/cloud-controller-manager.conf
        - --leader-elect=true
        - --profiling=false
        - --secure-port=10258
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
        - containerPort: 10258
          hostPort: 10258
      resources:
        requests:
          cpu: 100m
      securityContext:
        allowPrivilegeEscalation: false
      startupProbe:
        httpGet:
          scheme: HTTPS
          host: 127.0.0.1
          port: 10258
          path: /healthz
        periodSeconds: 2
        timeoutSeconds: 15
        failureThreshold: 150
      livenessProbe:
        httpGet:
          scheme: HTTPS
          host: 127.0.0.1
          port: 10258
          path: /healthz
        periodSeconds: 10
        timeoutSeconds: 15
        failureThreshold: 8
      volumeMounts:
        - name: host-0
          mountPath: /etc/kubernetes/cloud-controller-manager.conf
          readOnly: true
        - name: host-1
          mountPath: /etc/kubernetes/pki/ca.crt
          readOnly: true
        - name: host-2
          mountPath: /etc/kubernetes/pki/cloud-controller-manager
          readOnly: true
  volumes:
    - name: host-0
      hostPath:
        path: /etc/kubernetes/cloud-controller-manager.conf
        type: File
    - name: host-1
      hostPath:
        path: /etc/kubernetes/pki/ca.crt
        type: File
    - name: host-2
      hostPath:
        path: /etc/kubernetes/pki/cloud-controller-manager
        type: Directory

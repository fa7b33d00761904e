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

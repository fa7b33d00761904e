apiVersion: v1
kind: Pod
metadata:
  name: kube-apiserver
  namespace: kube-system
  labels:
    component: kube-apiserver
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
    - name: kube-apiserver
      image: registry.k8s.io/kube-apiserver:v1.36.3
      imagePullPolicy: IfNotPresent
      command:
        - /go-runner
        - -log-file=/var/log/kubernetes/kube-apiserver/kube-apiserver.log
        - -also-stdout
        - /usr/local/bin/kube-apiserver
      args:
        - --advertise-address=<kubeseed:value:slot-address>
        - --allow-privileged=true
        - --api-audiences=https://oidc.example.com/demo,https://kubernetes.default.svc.cluster.local
        - --audit-log-maxage=30
        - --audit-log-maxbackup=10
        - --audit-log-maxsize=100
        - --audit-log-path=/var/log/kubernetes/audit/audit.log
        - --audit-policy-file=/etc/kubernetes/audit-policy.yaml
        - --authentication-config=/etc/kubernetes/authentication.yaml
        - --authentication-token-webhook-cache-ttl=20s
        - --authentication-token-webhook-config-file=/etc/kubernetes/authn.config
        - --authentication-token-webhook-version=v1beta1
        - --authorization-mode=Node,RBAC
        - --bind-address=0.0.0.0
        - --client-ca-file=/etc/kubernetes/pki/ca.crt
        - --enable-admission-plugins=NodeRestriction
        - --enable-aggregator-routing=true
        - --encryption-provider-config=/etc/kubernetes/encryption.yaml
        - --etcd-cafile=/etc/kubernetes/pki/etcd/ca.crt
        - --etcd-certfile=/etc/kubernetes/pki/apiserver-etcd-client.crt
        - --etcd-keyfile=/etc/kubernetes/pki/apiserver-etcd-client.key
        - --etcd-servers=https://127.0.0.1:2379
        - --kubelet-certificate-authority=/etc/kubernetes/pki/ca.crt
        - --kubelet-client-certificate=/etc/kubernetes/pki/apiserver-kubelet-client.crt
        - --kubelet-client-key=/etc/kubernetes/pki/apiserver-kubelet-client.key
        - --kubelet-preferred-address-types=InternalIP
        - --profiling=false
        - --proxy-client-cert-file=/etc/kubernetes/pki/front-proxy-client.crt
        - --proxy-client-key-file=/etc/kubernetes/pki/front-proxy-client.key
        - --requestheader-allowed-names=front-proxy-client
        - --requestheader-client-ca-file=/etc/kubernetes/pki/front-proxy-ca.crt
        - --requestheader-extra-headers-prefix=X-Remote-Extra-
        - --requestheader-group-headers=X-Remote-Group
        - --requestheader-username-headers=X-Remote-User
        - --secure-port=6443
        - --service-account-extend-token-expiration=false
        - --service-account-issuer=https://oidc.example.com/demo
        - --service-account-issuer=https://kubernetes.default.svc.cluster.local
        - --service-account-key-file=/etc/kubernetes/pki/sa.pub
        - --service-account-signing-key-file=/etc/kubernetes/pki/sa.key
        - --service-cluster-ip-range=100.64.0.0/13
        - --shutdown-delay-duration=2s
        - --shutdown-watch-termination-grace-period=2s
        - --tls-cert-file=/etc/kubernetes/pki/apiserver.crt
        - --tls-min-version=VersionTLS12
        - --tls-private-key-file=/etc/kubernetes/pki/apiserver.key
      ports:
        - containerPort: 6443
          hostPort: 6443
      resources:
        requests:
          cpu: 250m
      securityContext:
        allowPrivilegeEscalation: false
      startupProbe:
        httpGet:
          scheme: HTTPS
          host: 127.0.0.1
          port: 6443
          path: /livez?exclude=etcd
        periodSeconds: 2
        timeoutSeconds: 15
        failureThreshold: 150
      livenessProbe:
        httpGet:
          scheme: HTTPS
          host: 127.0.0.1
          port: 6443
          path: /livez?exclude=etcd
        periodSeconds: 10
        timeoutSeconds: 15
        failureThreshold: 8
      readinessProbe:
        httpGet:
          scheme: HTTPS
          host: 127.0.0.1
          port: 6443
          path: /readyz
        periodSeconds: 2
        timeoutSeconds: 15
        failureThreshold: 3
      volumeMounts:
        - name: host-0
          mountPath: /etc/kubernetes/audit-policy.yaml
          readOnly: true
        - name: host-1
          mountPath: /etc/kubernetes/authentication.yaml
          readOnly: true
        - name: host-2
          mountPath: /etc/kubernetes/authn.config
          readOnly: true
        - name: host-3
          mountPath: /etc/kubernetes/encryption.yaml
          readOnly: true
        - name: host-4
          mountPath: /etc/kubernetes/pki
          readOnly: true
        - name: host-5
          mountPath: /var/log/kubernetes/audit
          readOnly: false
        - name: host-6
          mountPath: /var/log/kubernetes/kube-apiserver
          readOnly: false
  volumes:
    - name: host-0
      hostPath:
        path: /etc/kubernetes/audit-policy.yaml
        type: File
    - name: host-1
      hostPath:
        path: /etc/kubernetes/authentication.yaml
        type: File
    - name: host-2
      hostPath:
        path: /etc/kubernetes/authn.config
        type: File
    - name: host-3
      hostPath:
        path: /etc/kubernetes/encryption.yaml
        type: File
    - name: host-4
      hostPath:
        path: /etc/kubernetes/pki
        type: Directory
    - name: host-5
      hostPath:
        path: /var/log/kubernetes/audit
        type: DirectoryOrCreate
    - name: host-6
      hostPath:
        path: /var/log/kubernetes/kube-apiserver
        type: DirectoryOrCreate

apiVersion: v1
kind: ServiceAccount
metadata: { name: aws-load-balancer-controller, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: 'kubeseed:load-balancer-controller' }
rules:
  - { apiGroups: [''], resources: [endpoints, namespaces, nodes, pods], verbs: [get, list, watch] }
  - { apiGroups: [''], resources: [services], verbs: [get, list, watch, update, patch] }
  - { apiGroups: [''], resources: [pods/status, services/status], verbs: [update, patch] }
  - { apiGroups: [''], resources: [events], verbs: [create, patch] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list, watch] }
  - { apiGroups: [networking.k8s.io], resources: [ingressclasses], verbs: [get, list, watch] }
  - { apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [get, list, watch, update, patch] }
  - { apiGroups: [networking.k8s.io], resources: [ingresses/status], verbs: [update, patch] }
  - { apiGroups: [elbv2.k8s.aws], resources: [ingressclassparams], verbs: [get, list, watch] }
  - apiGroups: [elbv2.k8s.aws]
    resources: [targetgroupbindings]
    verbs: [get, list, watch, create, update, patch, delete]
  - { apiGroups: [elbv2.k8s.aws], resources: [targetgroupbindings/status], verbs: [update, patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: 'kubeseed:load-balancer-controller' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'kubeseed:load-balancer-controller' }
subjects: [{ kind: ServiceAccount, name: aws-load-balancer-controller, namespace: kube-system }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: 'kubeseed:load-balancer-controller', namespace: kube-system }
rules:
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [aws-load-balancer-controller-leader]
    verbs: [get, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: 'kubeseed:load-balancer-controller', namespace: kube-system }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: 'kubeseed:load-balancer-controller' }
subjects: [{ kind: ServiceAccount, name: aws-load-balancer-controller, namespace: kube-system }]
---
apiVersion: v1
kind: Secret
metadata: { name: aws-load-balancer-tls, namespace: kube-system }
type: kubernetes.io/tls
stringData: { tls.crt: <<certificate>>, tls.key: <<key>> }
---
apiVersion: v1
kind: Service
metadata: { name: aws-load-balancer-webhook-service, namespace: kube-system }
spec:
  selector: { app.kubernetes.io/name: aws-load-balancer-controller }
  ports: [{ port: 443, targetPort: 9443 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: aws-load-balancer-controller, namespace: kube-system }
spec:
  replicas: 2
  selector: { matchLabels: { app.kubernetes.io/name: aws-load-balancer-controller } }
  template:
    metadata: { labels: { app.kubernetes.io/name: aws-load-balancer-controller } }
    spec:
      serviceAccountName: aws-load-balancer-controller
      priorityClassName: system-cluster-critical
      dnsPolicy: Default
      tolerations: [{ key: node-role.kubernetes.io/control-plane, effect: NoSchedule }]
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: { app.kubernetes.io/name: aws-load-balancer-controller } }
      securityContext: { runAsNonRoot: true, fsGroup: 65534, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: controller
          image: <<image>>
          args: <<args>>
          resources: { requests: { cpu: 50m, memory: 128Mi } }
          livenessProbe: { httpGet: { path: /healthz, port: 61779 }, initialDelaySeconds: 30, timeoutSeconds: 10 }
          readinessProbe: { httpGet: { path: /readyz, port: 61779 }, timeoutSeconds: 10 }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts: [{ name: tls, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true }]
      volumes: [{ name: tls, secret: { secretName: aws-load-balancer-tls } }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: aws-load-balancer-controller, namespace: kube-system }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: { matchLabels: { app.kubernetes.io/name: aws-load-balancer-controller } }
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: { name: alb }
spec: { controller: ingress.k8s.aws/alb }
---
# There is none for Services: upstream's claims every new LoadBalancer, and refuses all Services while it is down.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: { name: aws-load-balancer-webhook }
webhooks:
  - name: mpod.elbv2.k8s.aws
    namespaceSelector: { matchLabels: { elbv2.k8s.aws/pod-readiness-gate-inject: enabled } }
    rules: [{ apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE] }]
    clientConfig:
      caBundle: <<authority>>
      service: { name: aws-load-balancer-webhook-service, namespace: kube-system, path: /mutate-v1-pod }
    failurePolicy: Ignore
    admissionReviewVersions: [v1]
    sideEffects: None
  - name: mtargetgroupbinding.elbv2.k8s.aws
    rules:
      - apiGroups: [elbv2.k8s.aws]
        apiVersions: [v1beta1]
        resources: [targetgroupbindings]
        operations: [CREATE, UPDATE]
    clientConfig:
      caBundle: <<authority>>
      service:
        name: aws-load-balancer-webhook-service
        namespace: kube-system
        path: /mutate-elbv2-k8s-aws-v1beta1-targetgroupbinding
    admissionReviewVersions: [v1]
    sideEffects: None
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: aws-load-balancer-webhook }
webhooks:
  - name: vingress.elbv2.k8s.aws
    rules:
      - { apiGroups: [networking.k8s.io], apiVersions: [v1], resources: [ingresses], operations: [CREATE, UPDATE] }
    clientConfig:
      caBundle: <<authority>>
      service:
        { name: aws-load-balancer-webhook-service, namespace: kube-system, path: /validate-networking-v1-ingress }
    failurePolicy: <<ingressFailurePolicy>>
    admissionReviewVersions: [v1]
    sideEffects: None
  - name: vingressclassparams.elbv2.k8s.aws
    rules:
      - apiGroups: [elbv2.k8s.aws]
        apiVersions: [v1beta1]
        resources: [ingressclassparams]
        operations: [CREATE, UPDATE]
    clientConfig:
      caBundle: <<authority>>
      service:
        name: aws-load-balancer-webhook-service
        namespace: kube-system
        path: /validate-elbv2-k8s-aws-v1beta1-ingressclassparams
    admissionReviewVersions: [v1]
    sideEffects: None
  - name: vtargetgroupbinding.elbv2.k8s.aws
    rules:
      - apiGroups: [elbv2.k8s.aws]
        apiVersions: [v1beta1]
        resources: [targetgroupbindings]
        operations: [CREATE, UPDATE]
    clientConfig:
      caBundle: <<authority>>
      service:
        name: aws-load-balancer-webhook-service
        namespace: kube-system
        path: /validate-elbv2-k8s-aws-v1beta1-targetgroupbinding
    admissionReviewVersions: [v1]
    sideEffects: None

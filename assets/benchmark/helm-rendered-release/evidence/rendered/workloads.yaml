---
# Source: pay/charts/account-api/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: account-api
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 3
  selector:
    matchLabels:
      app: account-api
  template:
    metadata:
      labels:
        app: account-api
        team: identity
        tier: backend
      annotations:
        checksum/config: 580a1542ab2d9463b379bec24f468fc0b941d8b719523131be259151c4618fbf
    spec:
      serviceAccountName: identity
      containers:
        - name: app
          image: registry.example.com/pay/account-api:1.11.4
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: DB_POOL
              value: '40'
            - name: TRACE_RATIO
              value: '0.1'
          readinessProbe:
            tcpSocket:
              port: 8080
            periodSeconds: 5
          resources:
            requests:
              cpu: '1'
              memory: 256Mi
            limits:
              memory: 1Gi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
          envFrom:
            - secretRef:
                name: account-api-database
---
# Source: pay/charts/account-api/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: account-api
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: account-api
    team: identity
  ports:
    - name: http
      port: 80
      targetPort: http
---
# Source: pay/charts/account-api/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: account-api
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  minAvailable: 2
  selector:
    matchLabels:
      app: account-api
---
# Source: pay/charts/admin-console/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: admin-console
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app: admin-console
  template:
    metadata:
      labels:
        app: admin-console
        team: support
        tier: frontend
      annotations:
        checksum/config: f3f66cdfe4838934ab3ce4566ffc5ec3c96301eb4b60e0232716e5f41a8ff168
    spec:
      serviceAccountName: support
      containers:
        - name: app
          image: registry.example.com/pay/admin-console:3.15.0
          ports:
            - name: http
              containerPort: 3000
          env:
            - name: CSP_MODE
              value: report
            - name: SESSION_MINUTES
              value: '60'
          readinessProbe:
            tcpSocket:
              port: 3000
            periodSeconds: 10
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 512Mi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
---
# Source: pay/charts/admin-console/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: admin-console
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: admin-console
  ports:
    - name: http
      port: 80
      targetPort: http
---
# Source: pay/charts/admin-console/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: admin-console
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: admin-console
---
# Source: pay/charts/audit-writer/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: audit-writer
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app: audit-writer
  template:
    metadata:
      labels:
        app: audit-writer
        team: security
        tier: worker
      annotations:
        checksum/config: c035f60bafc890ec9ef8ad1d88974ee87b48033405e7d7b2830424feb46e65fc
    spec:
      serviceAccountName: security
      containers:
        - name: app
          image: registry.example.com/pay/audit-writer:3.8.3
          ports:
            - name: metrics
              containerPort: 9090
          env:
            - name: MAX_ATTEMPTS
              value: '5'
            - name: BROKER_URL
              value: amqps://broker:5671
          readinessProbe:
            tcpSocket:
              port: 9090
            periodSeconds: 5
          resources:
            requests:
              cpu: '1'
              memory: 128Mi
            limits:
              memory: 1Gi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
---
# Source: pay/charts/audit-writer/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: audit-writer
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: audit-writer
  ports:
    - name: metrics
      port: 9090
      targetPort: metrics
---
# Source: pay/charts/audit-writer/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: audit-writer
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  minAvailable: 2
  selector:
    matchLabels:
      app: audit-writer
---
# Source: pay/charts/card-vault/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: card-vault
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 3
  selector:
    matchLabels:
      app: card-vault
  template:
    metadata:
      labels:
        app: card-vault
        team: payments
        tier: restricted
      annotations:
        checksum/config: 596e89ec9d2f30ed069f933c6486684aeef1174270ee52ec59147b18d96f2dab
    spec:
      serviceAccountName: payments
      containers:
        - name: app
          image: registry.example.com/pay/card-vault:1.8.4
          ports:
            - name: https
              containerPort: 8443
          env:
            - name: TLS_DIR
              value: /etc/tls
            - name: REQUIRE_CLIENT_CERT
              value: 'true'
            - name: KEY_CACHE_SECONDS
              value: '60'
          readinessProbe:
            tcpSocket:
              port: 8443
            periodSeconds: 5
          resources:
            requests:
              cpu: 250m
              memory: 128Mi
            limits:
              memory: 512Mi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
          volumeMounts:
            - name: tls
              mountPath: /etc/tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: card-vault-tls
---
# Source: pay/charts/card-vault/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: card-vault
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: card-vault
  ports:
    - name: https
      port: 443
      targetPort: https
---
# Source: pay/charts/card-vault/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: card-vault
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  minAvailable: 60%
  selector:
    matchLabels:
      app: card-vault
---
# Source: pay/charts/dispute-api/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dispute-api
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app: dispute-api
  template:
    metadata:
      labels:
        app: dispute-api
        team: support
        tier: backend
        ledger-client: 'true'
      annotations:
        checksum/config: 8037857e4f259fff91634ebaa110a34a2b5a780bef3d87476cb341828114f1aa
    spec:
      serviceAccountName: support
      containers:
        - name: app
          image: registry.example.com/pay/dispute-api:4.11.5
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: DB_POOL
              value: '25'
            - name: REQUEST_TIMEOUT
              value: 5s
          readinessProbe:
            tcpSocket:
              port: 8080
            periodSeconds: 5
          resources:
            requests:
              cpu: '1'
              memory: 256Mi
            limits:
              memory: 1Gi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
          envFrom:
            - secretRef:
                name: dispute-api-database
---
# Source: pay/charts/dispute-api/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: dispute-api
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: dispute-api
    team: payments
  ports:
    - name: http
      port: 80
      targetPort: http
---
# Source: pay/charts/dispute-api/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: dispute-api
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: dispute-api
---
# Source: pay/charts/edge-proxy/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: edge-proxy
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 6
  selector:
    matchLabels:
      app: edge-proxy
  template:
    metadata:
      labels:
        app: edge-proxy
        team: platform
        tier: frontend
      annotations:
        checksum/config: 4b3f9913ae7c703a84ecb4ebc03f476827f9636c262f62dcdc2e963fd424df59
    spec:
      serviceAccountName: platform
      containers:
        - name: app
          image: registry.example.com/pay/edge-proxy:3.11.0
          ports:
            - name: https
              containerPort: 8443
          env:
            - name: PUBLIC_URL
              value: https://pay.example.com
            - name: SESSION_MINUTES
              value: '15'
          readinessProbe:
            tcpSocket:
              port: 8443
            periodSeconds: 10
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
            limits:
              memory: 512Mi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app: edge-proxy
---
# Source: pay/charts/edge-proxy/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: edge-proxy
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: edge-proxy
  ports:
    - name: https
      port: 443
      targetPort: 8443
---
# Source: pay/charts/edge-proxy/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: edge-proxy
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  maxUnavailable: 25%
  selector:
    matchLabels:
      app: edge-proxy
---
# Source: pay/charts/fee-engine/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fee-engine
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app: fee-engine
  template:
    metadata:
      labels:
        app: fee-engine
        team: finance
        tier: backend
        track: canary
      annotations:
        checksum/config: 776bed73cf06ca46ae6d9682ed164d6c35a684bd07aed6a9600e521f2f3a7e8f
    spec:
      serviceAccountName: finance
      containers:
        - name: app
          image: registry.example.com/pay/fee-engine:4.20.2
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: DB_POOL
              value: '40'
            - name: REQUEST_TIMEOUT
              value: 2s
          readinessProbe:
            tcpSocket:
              port: 8080
            periodSeconds: 10
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
            limits:
              memory: 1Gi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
          envFrom:
            - secretRef:
                name: fee-engine-database
---
# Source: pay/charts/fee-engine/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: fee-engine
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: fee-engine
    track: stable
  ports:
    - name: http
      port: 80
      targetPort: http
---
# Source: pay/charts/fee-engine/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fee-engine
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  minAvailable: 51%
  selector:
    matchLabels:
      app: fee-engine
---
# Source: pay/charts/fx-rates/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fx-rates
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 1
  selector:
    matchLabels:
      app: fx-rates
  template:
    metadata:
      labels:
        app: fx-rates
        team: finance
        tier: backend
        ledger-client: 'false'
      annotations:
        checksum/config: 8ece9445091300df5a089f323118a59d2990ab0e07f70aff7adc63ba38bc9fa0
    spec:
      serviceAccountName: finance
      containers:
        - name: app
          image: registry.example.com/pay/fx-rates:1.12.3
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: DB_POOL
              value: '10'
            - name: CACHE_URL
              value: redis://cache:6379
            - name: TRACE_RATIO
              value: '0.01'
          readinessProbe:
            tcpSocket:
              port: 8080
            periodSeconds: 5
          resources:
            requests:
              cpu: '1'
              memory: 256Mi
            limits:
              memory: 512Mi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
          envFrom:
            - secretRef:
                name: fx-rates-database
---
# Source: pay/charts/fx-rates/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: fx-rates
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: fx-rates
  ports:
    - name: http
      port: 80
      targetPort: 8080
---
# Source: pay/charts/fx-rates/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fx-rates
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: fx-rates
---
# Source: pay/charts/kyc-checker/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kyc-checker
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app: kyc-checker
  template:
    metadata:
      labels:
        app: kyc-checker
        team: risk
        tier: worker
      annotations:
        checksum/config: 958edaf0659e1a74239b4a088258b973ed6e532a89a81e7cecefc13183f5fc3d
    spec:
      serviceAccountName: risk
      containers:
        - name: app
          image: registry.example.com/pay/kyc-checker:4.11.1
          ports:
            - name: metrics
              containerPort: 9090
          env:
            - name: BROKER_URL
              value: amqps://broker:5671
            - name: MAX_ATTEMPTS
              value: '5'
          readinessProbe:
            tcpSocket:
              port: 9090
            periodSeconds: 10
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 512Mi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
---
# Source: pay/charts/kyc-checker/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: kyc-checker
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: kyc-checker
  ports:
    - name: metrics
      port: 9090
      targetPort: metrics
---
# Source: pay/charts/ledger/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 5
  selector:
    matchLabels:
      app: ledger
  template:
    metadata:
      labels:
        app: ledger
        team: finance
        tier: restricted
      annotations:
        checksum/config: fe14010b4fe83303852f0467c919ef9a7ca089b91e96e3aad7d426dd87079297
    spec:
      serviceAccountName: finance
      containers:
        - name: app
          image: registry.example.com/pay/ledger:3.6.2
          ports:
            - name: https
              containerPort: 8443
          env:
            - name: KEY_CACHE_SECONDS
              value: '300'
            - name: REQUIRE_CLIENT_CERT
              value: 'true'
          readinessProbe:
            tcpSocket:
              port: 8443
            periodSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
            limits:
              memory: 1Gi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
          volumeMounts:
            - name: tls
              mountPath: /etc/tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: ledger-tls
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app: ledger
---
# Source: pay/charts/ledger/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: ledger
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: ledger
    tier: restricted
  ports:
    - name: https
      port: 443
      targetPort: https
---
# Source: pay/charts/ledger/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ledger
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  minAvailable: 3
  selector:
    matchLabels:
      app: ledger
---
# Source: pay/charts/merchant-portal/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: merchant-portal
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 3
  selector:
    matchLabels:
      app: merchant-portal
  template:
    metadata:
      labels:
        app: merchant-portal
        team: merchants
        tier: frontend
      annotations:
        checksum/config: 6df0d73c9a8b0711e997bdb2ffdef2cf1db5dc705e6288a63f89e67ae288211c
    spec:
      serviceAccountName: merchants
      containers:
        - name: app
          image: registry.example.com/pay/merchant-portal:4.16.1
          ports:
            - name: web
              containerPort: 3000
          env:
            - name: SESSION_MINUTES
              value: '60'
            - name: PUBLIC_URL
              value: https://pay.example.com
          readinessProbe:
            tcpSocket:
              port: 3000
            periodSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 512Mi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
---
# Source: pay/charts/merchant-portal/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: merchant-portal
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: merchant-portal
  ports:
    - name: http
      port: 80
      targetPort: http
---
# Source: pay/charts/merchant-portal/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: merchant-portal
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  minAvailable: 1
  selector:
    matchLabels:
      app: merchant-portal
---
# Source: pay/charts/notifier/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: notifier
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 1
  selector:
    matchLabels:
      app: notifier
  template:
    metadata:
      labels:
        app: notifier
        team: merchants
        tier: worker
      annotations:
        checksum/config: 6a7694ff667fed233f77dfac3ab4dcd6bd5155e77cfe3d355698f39b120cfbcd
    spec:
      serviceAccountName: merchants
      containers:
        - name: app
          image: registry.example.com/pay/notifier:4.19.5
          ports:
            - name: metrics
              containerPort: 9090
          env:
            - name: MAX_ATTEMPTS
              value: '12'
            - name: BROKER_URL
              value: amqps://broker:5671
          readinessProbe:
            tcpSocket:
              port: 9090
            periodSeconds: 5
          resources:
            requests:
              cpu: '1'
              memory: 128Mi
            limits:
              memory: 512Mi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
---
# Source: pay/charts/notifier/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: notifier
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: notifier
  ports:
    - name: metrics
      port: 9090
      targetPort: 9090
---
# Source: pay/charts/payment-api/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: payment-api
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 8
  selector:
    matchLabels:
      app: payment-api
  template:
    metadata:
      labels:
        app: payment-api
        team: payments
        tier: backend
        ledger-client: 'true'
      annotations:
        checksum/config: 3650c31c562ff92d85c62202d8f9e1c7d6ccd6713372ee5da6346328590ba5c2
    spec:
      serviceAccountName: payments
      containers:
        - name: app
          image: registry.example.com/pay/payment-api:2.8.0
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: TRACE_RATIO
              value: '0.01'
            - name: CACHE_URL
              value: redis://cache:6379
          readinessProbe:
            tcpSocket:
              port: 8080
            periodSeconds: 10
          resources:
            requests:
              cpu: 250m
              memory: 128Mi
            limits:
              memory: 1Gi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
          envFrom:
            - secretRef:
                name: payment-api-database
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app: payment-api
---
# Source: pay/charts/payment-api/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: payment-api
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: payment-api
  ports:
    - name: http
      port: 80
      targetPort: http
---
# Source: pay/charts/payment-api/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: payment-api
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  minAvailable: 75%
  selector:
    matchLabels:
      app: payment-api
---
# Source: pay/charts/payout-runner/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: payout-runner
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 1
  selector:
    matchLabels:
      app: payout-runner
  template:
    metadata:
      labels:
        app: payout-runner
        team: finance
        tier: worker
        ledger-client: 'true'
      annotations:
        checksum/config: 6a8f3b8829f8e48b0cb780459781059586271179fc20cc556375705d225a6372
    spec:
      serviceAccountName: finance
      containers:
        - name: app
          image: registry.example.com/pay/payout-runner:4.16.4
          ports:
            - name: metrics
              containerPort: 9090
          env:
            - name: MAX_ATTEMPTS
              value: '5'
            - name: BROKER_URL
              value: amqps://broker:5671
            - name: PREFETCH
              value: '8'
          readinessProbe:
            tcpSocket:
              port: 9090
            periodSeconds: 10
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
            limits:
              memory: 1Gi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
---
# Source: pay/charts/payout-runner/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: payout-runner
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: payout-runner
  ports:
    - name: metrics
      port: 9090
      targetPort: metrics
---
# Source: pay/charts/payout-runner/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: payout-runner
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  minAvailable: 1
  selector:
    matchLabels:
      app: payout-runner
---
# Source: pay/charts/reconciler/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reconciler
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app: reconciler
  template:
    metadata:
      labels:
        app: reconciler
        team: finance
        tier: worker
      annotations:
        checksum/config: 42303c2deac35de6aac2ab126f891f339f95dd66de7f48f931f7ce74491ceeb6
    spec:
      serviceAccountName: finance
      containers:
        - name: app
          image: registry.example.com/pay/reconciler:3.2.5
          ports:
            - name: metrics
              containerPort: 9090
          env:
            - name: PREFETCH
              value: '8'
            - name: BROKER_URL
              value: amqps://broker:5671
          readinessProbe:
            tcpSocket:
              port: 9090
            periodSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
            limits:
              memory: 512Mi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
---
# Source: pay/charts/reconciler/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: reconciler
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: reconciler
  ports:
    - name: metrics
      port: 9090
      targetPort: metrics
---
# Source: pay/charts/reconciler/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: reconciler
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  maxUnavailable: 10%
  selector:
    matchLabels:
      app: reconciler
---
# Source: pay/charts/refund-api/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: refund-api
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
    ledger-client: 'true'
spec:
  replicas: 3
  selector:
    matchLabels:
      app: refund-api
  template:
    metadata:
      labels:
        app: refund-api
        team: payments
        tier: backend
      annotations:
        checksum/config: 2128317ff547fccecaa5ff5c9b0bfe8ea20600bf5fd6f041200284bda08c0f1e
    spec:
      serviceAccountName: payments
      containers:
        - name: app
          image: registry.example.com/pay/refund-api:3.4.3
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: DB_POOL
              value: '25'
            - name: REQUEST_TIMEOUT
              value: 2s
          readinessProbe:
            tcpSocket:
              port: 8080
            periodSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
            limits:
              memory: 1Gi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
          envFrom:
            - secretRef:
                name: refund-api-database
---
# Source: pay/charts/refund-api/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: refund-api
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: refund-api
  ports:
    - name: http
      port: 80
      targetPort: http
---
# Source: pay/charts/refund-api/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: refund-api
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: refund-api
---
# Source: pay/charts/risk-scorer/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: risk-scorer
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 4
  selector:
    matchLabels:
      app: risk-scorer
  template:
    metadata:
      labels:
        app: risk-scorer
        team: risk
        tier: backend
      annotations:
        checksum/config: 89660bbbd830dc2853da81f690ea54b302b1339ddac22724488c080dbc6c3dd1
    spec:
      serviceAccountName: risk
      containers:
        - name: app
          image: registry.example.com/pay/risk-scorer:3.13.1
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: CACHE_URL
              value: redis://cache:6379
            - name: DB_POOL
              value: '25'
            - name: REQUEST_TIMEOUT
              value: 5s
          readinessProbe:
            tcpSocket:
              port: 8080
            periodSeconds: 10
          resources:
            requests:
              cpu: '1'
              memory: 128Mi
            limits:
              memory: 1Gi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
          envFrom:
            - secretRef:
                name: risk-scorer-database
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app: risk-scorer
---
# Source: pay/charts/risk-scorer/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: risk-scorer
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: risk-scorer
    tier: backend
  ports:
    - name: http
      port: 80
      targetPort: http
---
# Source: pay/charts/risk-scorer/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: risk-scorer
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  maxUnavailable: 0
  selector:
    matchLabels:
      app: risk-scorer
---
# Source: pay/charts/statement-builder/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: statement-builder
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app: statement-builder
  template:
    metadata:
      labels:
        app: statement-builder
        team: merchants
        tier: worker
        ledger-client: 'true'
      annotations:
        checksum/config: bd0962b60f546d3d203030b8d09971e8aebea0ebcb63e52da0cb7c73043c775a
    spec:
      serviceAccountName: merchants
      containers:
        - name: app
          image: registry.example.com/pay/statement-builder:3.16.4
          ports:
            - name: metrics
              containerPort: 9090
          env:
            - name: MAX_ATTEMPTS
              value: '5'
            - name: BROKER_URL
              value: amqps://broker:5671
            - name: PREFETCH
              value: '8'
          readinessProbe:
            tcpSocket:
              port: 9090
            periodSeconds: 10
          resources:
            requests:
              cpu: 250m
              memory: 128Mi
            limits:
              memory: 512Mi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
---
# Source: pay/charts/statement-builder/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: statement-builder
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: statement-builder
  ports:
    - name: metrics
      port: 9090
      targetPort: metrics
---
# Source: pay/charts/token-service/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: token-service
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 3
  selector:
    matchLabels:
      app: token-service
  template:
    metadata:
      labels:
        app: token-service
        team: identity
        tier: restricted
      annotations:
        checksum/config: 25a77dfb2736cd0c8487cbe03522fbcd9b70a70e420307347029d7cbd6b52281
    spec:
      serviceAccountName: identity
      containers:
        - name: app
          image: registry.example.com/pay/token-service:3.4.6
          ports:
            - name: https
              containerPort: 8443
          env:
            - name: KEY_CACHE_SECONDS
              value: '60'
            - name: REQUIRE_CLIENT_CERT
              value: 'true'
            - name: TLS_DIR
              value: /etc/tls
          readinessProbe:
            tcpSocket:
              port: 8443
            periodSeconds: 5
          resources:
            requests:
              cpu: 250m
              memory: 128Mi
            limits:
              memory: 512Mi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
          volumeMounts:
            - name: tls
              mountPath: /etc/tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: token-service-tls
---
# Source: pay/charts/token-service/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: token-service
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: token-service
  ports:
    - name: https
      port: 443
      targetPort: https
---
# Source: pay/charts/token-service/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: token-service
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  minAvailable: 2
  selector:
    matchLabels:
      app: token-service
---
# Source: pay/charts/webhook-sender/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: webhook-sender
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  replicas: 3
  selector:
    matchLabels:
      app: webhook-sender
  template:
    metadata:
      labels:
        app: webhook-sender
        team: merchants
        tier: worker
      annotations:
        checksum/config: 534d972523969ad41e9447d16b25308a67cc4b143610a81a37f0f5e0941709e6
    spec:
      serviceAccountName: merchants
      containers:
        - name: app
          image: registry.example.com/pay/webhook-sender:4.2.2
          ports:
            - name: metrics
              containerPort: 9090
          env:
            - name: MAX_ATTEMPTS
              value: '12'
            - name: BROKER_URL
              value: amqps://broker:5671
          readinessProbe:
            tcpSocket:
              port: 9090
            periodSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
            limits:
              memory: 512Mi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
---
# Source: pay/charts/webhook-sender/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: webhook-sender
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  selector:
    app: webhook-sender
  ports:
    - name: metrics
      port: 9090
      targetPort: metrics
---
# Source: pay/charts/webhook-sender/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: webhook-sender
  namespace: pay
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: pay-7.2.0
spec:
  maxUnavailable: 2
  selector:
    matchLabels:
      app: webhook-sender

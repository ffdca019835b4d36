---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default-deny
  namespace: pay
spec:
  podSelector: {}
  policyTypes:
    - Ingress
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: scrape-metrics
  namespace: pay
spec:
  podSelector: {}
  policyTypes:
    - Ingress
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
      ports:
        - port: 9090
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: edge-proxy
  namespace: pay
spec:
  podSelector:
    matchLabels:
      app: edge-proxy
  policyTypes:
    - Ingress
  ingress:
    - from:
        - ipBlock:
            cidr: 0.0.0.0/0
      ports:
        - port: 8443
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: account-api
  namespace: pay
spec:
  podSelector:
    matchLabels:
      app: account-api
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app: edge-proxy
        - podSelector:
            matchLabels:
              app: admin-console
        - podSelector:
            matchLabels:
              app: merchant-portal
      ports:
        - port: 8080
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: admin-console
  namespace: pay
spec:
  podSelector:
    matchLabels:
      app: admin-console
  policyTypes:
    - Ingress
  ingress:
    - from:
        - ipBlock:
            cidr: 198.51.100.0/24
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: vpn
      ports:
        - port: 3000
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: card-vault
  namespace: pay
spec:
  podSelector:
    matchLabels:
      app: card-vault
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app: payment-api
        - podSelector:
            matchLabels:
              app: refund-api
      ports:
        - port: 8443
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: dispute-api
  namespace: pay
spec:
  podSelector:
    matchLabels:
      app: dispute-api
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app: admin-console
        - podSelector:
            matchLabels:
              app: merchant-portal
      ports:
        - port: 8080
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: finance-internal
  namespace: pay
spec:
  podSelector:
    matchExpressions:
      - key: team
        operator: In
        values:
          - finance
      - key: tier
        operator: NotIn
        values:
          - restricted
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              team: finance
      ports:
        - port: 8000
          endPort: 8999
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: fee-engine
  namespace: pay
spec:
  podSelector:
    matchLabels:
      app: fee-engine
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app: payment-api
        - podSelector:
            matchLabels:
              app: refund-api
      ports:
        - port: 8080
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: fx-rates
  namespace: pay
spec:
  podSelector:
    matchLabels:
      app: fx-rates
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              tier: backend
      ports:
        - port: 8080
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ledger
  namespace: pay
spec:
  podSelector:
    matchLabels:
      app: ledger
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              ledger-client: 'true'
            matchExpressions:
              - key: team
                operator: NotIn
                values:
                  - merchants
      ports:
        - port: https
          protocol: TCP
    - from:
        - podSelector:
            matchLabels:
              app: ledger
      ports:
        - port: 7946
          protocol: TCP
    - from:
        - podSelector:
            matchLabels:
              app: reconciler
      ports:
        - port: 8444
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ledger-reporting
  namespace: pay
spec:
  podSelector:
    matchLabels:
      app: ledger
  policyTypes:
    - Ingress
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: analytics
          podSelector:
            matchLabels:
              tier: worker
      ports:
        - port: 8443
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ledger-legacy
  namespace: pay
spec:
  podSelector:
    matchLabels:
      app: ledger
      tier: backend
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app: admin-console
        - podSelector:
            matchLabels:
              app: fee-engine
      ports:
        - port: 8443
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: merchant-portal
  namespace: pay
spec:
  podSelector:
    matchLabels:
      app: merchant-portal
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app: edge-proxy
      ports:
        - port: 3000
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: payment-api
  namespace: pay
spec:
  podSelector:
    matchLabels:
      app: payment-api
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app: edge-proxy
      ports:
        - port: 8080
          protocol: TCP
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: synthetics
      ports:
        - port: 8080
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: refund-api
  namespace: pay
spec:
  podSelector:
    matchLabels:
      app: refund-api
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app: edge-proxy
        - podSelector:
            matchLabels:
              app: dispute-api
        - podSelector:
            matchLabels:
              app: admin-console
      ports:
        - port: 8080
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: restricted-audit
  namespace: pay
spec:
  podSelector:
    matchLabels:
      tier: restricted
  policyTypes:
    - Ingress
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: security-tools
        - podSelector:
            matchLabels:
              team: security
      ports:
        - port: 8443
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: risk-scorer
  namespace: pay
spec:
  podSelector:
    matchLabels:
      app: risk-scorer
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app: payment-api
        - podSelector:
            matchLabels:
              app: kyc-checker
      ports:
        - port: 8080
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: risk-lookups
  namespace: pay
spec:
  podSelector:
    matchExpressions:
      - key: team
        operator: In
        values:
          - finance
          - identity
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              team: risk
              tier: backend
      ports:
        - port: 8080
          endPort: 8500
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: token-service
  namespace: pay
spec:
  podSelector:
    matchLabels:
      app: token-service
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - key: tier
                operator: In
                values:
                  - frontend
                  - backend
      ports:
        - port: 8443
          protocol: TCP
---
# Source: pay/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: worker-control
  namespace: pay
spec:
  podSelector:
    matchLabels:
      tier: worker
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app: admin-console
      ports:
        - port: 9090
          protocol: TCP

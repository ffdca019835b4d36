apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop-prod-us
  namespace: argocd
spec:
  project: shop
  destination:
    name: prod-us
    namespace: shop
  source:
    repoURL: https://git.example.com/shop/deploy.git
    targetRevision: main
    path: charts/shop
    helm:
      valueFiles:
        - env/prod.yaml
        - env/us.yaml
      parameters:
        - name: services.checkout.tag
          value: 4.19.1
  syncPolicy:
    automated:
      prune: true
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop-prod-eu
  namespace: argocd
spec:
  project: shop
  destination:
    name: prod-eu
    namespace: shop
  source:
    repoURL: https://git.example.com/shop/deploy.git
    targetRevision: main
    path: charts/shop
    helm:
      valueFiles:
        - env/eu.yaml
        - env/prod.yaml
        # - env/prod-eu.yaml
      valuesObject:
        services:
          loyalty:
            replicas: 2
          payments:
            replicas: 1
      parameters:
        - name: services.payments.replicas
          value: "4"
        - name: services.checkout.image.tag
          value: 4.20.0
  syncPolicy:
    automated:
      prune: true

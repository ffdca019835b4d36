apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: net-agent
  namespace: network
spec:
  interval: 30m
  chart:
    spec:
      chart: net-agent
      version: 1.5.x
      sourceRef:
        kind: HelmRepository
        name: base
        namespace: flux-system
  values:
    encryption: wireguard
    mtu: 8950
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: dns-cache
  namespace: network
spec:
  interval: 30m
  chart:
    spec:
      chart: dns-cache
      version: 5.9.x
      sourceRef:
        kind: HelmRepository
        name: base
        namespace: flux-system
  dependsOn:
    - name: net-agent
  upgrade:
    remediation:
      retries: 2
  values:
    ttlSeconds: 30
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: cert-issuer
  namespace: security
spec:
  interval: 10m
  chart:
    spec:
      chart: cert-issuer
      version: 3.4.x
      sourceRef:
        kind: HelmRepository
        name: base
        namespace: flux-system
  dependsOn:
    - name: net-agent
      namespace: network
  upgrade:
    remediation:
      retries: 2
  values:
    issuer:
      url: https://acme.example.com/directory
      renewBeforeDays: 30
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: secret-sync
  namespace: security
spec:
  interval: 30m
  chart:
    spec:
      chart: secret-sync
      version: 5.8.x
      sourceRef:
        kind: HelmRepository
        name: base
        namespace: flux-system
  dependsOn:
    - name: dns-cache
      namespace: network
  values:
    refreshInterval: 10m
    store: https://vault.example.com
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: policy-engine
  namespace: security
spec:
  interval: 30m
  chart:
    spec:
      chart: policy-engine
      version: 8.8.x
      sourceRef:
        kind: HelmRepository
        name: base
        namespace: flux-system
  dependsOn:
    - name: cert-issuer
  values:
    failurePolicy: Fail
    replicas: 3
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: image-verifier
  namespace: security
spec:
  interval: 30m
  chart:
    spec:
      chart: image-verifier
      version: 6.12.x
      sourceRef:
        kind: HelmRepository
        name: incubator
        namespace: flux-system
  dependsOn:
    - name: policy-engine
  upgrade:
    remediation:
      retries: 3
  values:
    registries:
      - registry.example.com
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: ingress
  namespace: network
spec:
  interval: 10m
  chart:
    spec:
      chart: ingress
      version: 1.0.x
      sourceRef:
        kind: HelmRepository
        name: base
        namespace: flux-system
  dependsOn:
    - name: dns-cache
    - name: cert-issuer
      namespace: security
  values:
    replicas: 4
    proxyProtocol: true
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: dns-publisher
  namespace: network
spec:
  interval: 1h
  chart:
    spec:
      chart: dns-publisher
      version: 4.8.x
      sourceRef:
        kind: HelmRepository
        name: base
        namespace: flux-system
  dependsOn:
    - name: secret-sync
      namespace: security
  values:
    zones:
      - example.com
      - example.net
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: block-driver
  namespace: storage
spec:
  interval: 30m
  chart:
    spec:
      chart: block-driver
      version: 2.10.x
      sourceRef:
        kind: HelmRepository
        name: base
        namespace: flux-system
  dependsOn:
    - name: net-agent
      namespace: network
  values:
    defaultClass: fast
    encrypted: true
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: snapshots
  namespace: storage
spec:
  interval: 30m
  suspend: true
  chart:
    spec:
      chart: snapshots
      version: 8.8.x
      sourceRef:
        kind: HelmRepository
        name: vendor
        namespace: flux-system
  dependsOn:
    - name: block-driver
  values:
    schedule: 0 2 * * *
    keep: 14
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: pg-operator
  namespace: data
  labels:
    rollout: manual
spec:
  interval: 30m
  chart:
    spec:
      chart: pg-operator
      version: 9.4.x
      sourceRef:
        kind: HelmRepository
        name: vendor
        namespace: flux-system
  dependsOn:
    - name: block-driver
      namespace: storage
  values:
    watchNamespaces:
      - data
      - shop
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: broker
  namespace: data
  labels:
    rollout: manual
spec:
  interval: 10m
  chart:
    spec:
      chart: broker
      version: 6.3.x
      sourceRef:
        kind: HelmRepository
        name: vendor
        namespace: flux-system
  dependsOn:
    - name: block-driver
      namespace: storage
    - name: secret-sync
      namespace: security
  values:
    nodes: 3
    storage:
      size: 200Gi
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: cache
  namespace: data
spec:
  interval: 1h
  chart:
    spec:
      chart: cache
      version: 3.6.x
      sourceRef:
        kind: HelmRepository
        name: vendor
        namespace: flux-system
  dependsOn:
    - name: dns-cache
      namespace: network
  values:
    maxMemory: 6gb
    eviction: allkeys-lru
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: schema-registry
  namespace: data
spec:
  interval: 10m
  chart:
    spec:
      chart: schema-registry
      version: 3.0.x
      sourceRef:
        kind: HelmRepository
        name: incubator
        namespace: flux-system
  dependsOn:
    - name: broker
  upgrade:
    remediation:
      retries: 3
  values:
    compatibility: BACKWARD
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: metrics
  namespace: observe
spec:
  interval: 30m
  chart:
    spec:
      chart: metrics
      version: 3.0.x
      sourceRef:
        kind: HelmRepository
        name: base
        namespace: flux-system
  dependsOn:
    - name: block-driver
      namespace: storage
  upgrade:
    remediation:
      retries: 4
  values:
    retention: 30d
    scrapeInterval: 20s
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: logs
  namespace: observe
  labels:
    rollout: manual
spec:
  interval: 1h
  chart:
    spec:
      chart: logs
      version: 5.9.x
      sourceRef:
        kind: HelmRepository
        name: base
        namespace: flux-system
  dependsOn:
    - name: block-driver
      namespace: storage
    # - name: secret-sync
    #   namespace: security
  upgrade:
    remediation:
      retries: 3
  values:
    retention: 14d
    bucket: example-shop-logs
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: dashboards
  namespace: observe
spec:
  interval: 10m
  chart:
    spec:
      chart: dashboards
      version: 8.2.x
      sourceRef:
        kind: HelmRepository
        name: vendor
        namespace: flux-system
  dependsOn:
    - name: metrics
    - name: logs
    - name: ingress
      namespace: network
  upgrade:
    remediation:
      retries: 4
  values:
    host: graphs.example.com
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: alerts
  namespace: observe
spec:
  interval: 10m
  chart:
    spec:
      chart: alerts
      version: 5.5.x
      sourceRef:
        kind: HelmRepository
        name: base
  dependsOn:
    - name: metrics
  values:
    replicas: 2
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: cache
  namespace: shop
spec:
  interval: 1h
  chart:
    spec:
      chart: cache
      version: 6.3.x
      sourceRef:
        kind: HelmRepository
        name: apps
        namespace: flux-system
  dependsOn:
    - name: dns-cache
      namespace: network
    - name: secret-sync
      namespace: security
  upgrade:
    remediation:
      retries: 3
  values:
    maxMemory: 1gb
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: catalog
  namespace: shop
spec:
  interval: 10m
  chart:
    spec:
      chart: catalog
      version: 6.2.x
      sourceRef:
        kind: HelmRepository
        name: apps
        namespace: flux-system
  dependsOn:
    - name: cache
      namespace: data
    - name: pg-operator
      namespace: data
  upgrade:
    remediation:
      retries: 4
  values:
    replicas: 4
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: basket
  namespace: shop
spec:
  interval: 10m
  chart:
    spec:
      chart: basket
      version: 8.4.x
      sourceRef:
        kind: HelmRepository
        name: apps
        namespace: flux-system
  dependsOn:
    - name: cache
  values:
    replicas: 3
    ttlDays: 30
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: orders
  namespace: shop
spec:
  interval: 10m
  chart:
    spec:
      chart: orders
      version: 4.8.x
      sourceRef:
        kind: HelmRepository
        name: apps
        namespace: flux-system
  dependsOn:
    - name: pg-operator
      namespace: data
    - name: broker
      namespace: data
  values:
    replicas: 4
    database:
      pool: 40
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: search
  namespace: shop
spec:
  interval: 10m
  chart:
    spec:
      chart: search
      version: 5.13.x
      sourceRef:
        kind: HelmRepository
        name: apps
        namespace: flux-system
  dependsOn:
    - name: catalog
  upgrade:
    remediation:
      retries: 4
  values:
    shards: 6
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: storefront
  namespace: shop
spec:
  interval: 1h
  chart:
    spec:
      chart: storefront
      version: 1.6.x
      sourceRef:
        kind: HelmRepository
        name: apps
        namespace: flux-system
  dependsOn:
    - name: catalog
    - name: search
    - name: ingress
      namespace: network
  upgrade:
    remediation:
      retries: 3
  values:
    host: shop.example.com
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: mailer
  namespace: shop
spec:
  interval: 1h
  chart:
    spec:
      chart: mailer
      version: 4.1.x
      sourceRef:
        kind: HelmRepository
        name: apps
        namespace: flux-system
  dependsOn:
    - name: orders
  values:
    smtp:
      host: smtp.example.com
      port: 587
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: sitemap
  namespace: shop
spec:
  interval: 1h
  suspend: true
  chart:
    spec:
      chart: sitemap
      version: 3.10.x
      sourceRef:
        kind: HelmRepository
        name: legacy
        namespace: flux-system
  dependsOn:
    - name: catalog
  values:
    baseUrl: https://shop.example.com

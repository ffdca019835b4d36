# Used wherever a service says nothing.
defaults:
  replicas: 1
  logLevel: info

registry: registry.example.com/shop

services:
  # Sign-in and customer profiles.
  accounts:
    enabled: true
    tag: 3.30.2
    port: 9000
    replicas: 3
    resources:
      requests:
        cpu: 50m
        memory: 512Mi
      limits:
        memory: 512Mi
    probe:
      path: /healthz
      periodSeconds: 15
    env:
      SESSION_TTL: 12h
      PASSWORD_MIN_LENGTH: '12'
      OIDC_ISSUER: https://login.example.com
    podAnnotations:
      example.com/scrape: 'true'
      example.com/metrics-path: /metrics

  # Open baskets.
  basket:
    enabled: true
    tag: 5.1.8
    port: 8080
    autoscaling:
      enabled: true
      minReplicas: 2
      maxReplicas: 12
      targetCPU: 60
    resources:
      requests:
        cpu: 50m
        memory: 384Mi
      limits:
        memory: 384Mi
    probe:
      path: /ready
      periodSeconds: 10
    env:
      REDIS_URL: redis://sessions:6379/1
      BASKET_TTL_DAYS: '30'
    podAnnotations:
      example.com/scrape: 'true'
      example.com/metrics-path: /metrics

  # Invoices and credit notes.
  billing:
    enabled: true
    tag: 1.17.6
    port: 8080
    replicas: 2
    resources:
      requests:
        cpu: 50m
        memory: 1Gi
      limits:
        memory: 1Gi
    probe:
      path: /healthz
      periodSeconds: 15
    env:
      INVOICE_BUCKET: example-shop-invoices
      PDF_WORKERS: '4'
      CURRENCY: EUR

  # Products and categories.
  catalog:
    enabled: true
    tag: 1.18.9
    port: 9000
    replicas: 4
    autoscaling:
      enabled: false
      minReplicas: 1
      maxReplicas: 10
      targetCPU: 60
    resources:
      requests:
        cpu: 100m
        memory: 768Mi
      limits:
        memory: 768Mi
    probe:
      path: /healthz
      periodSeconds: 15
    env:
      CACHE_SECONDS: '300'
      IMAGE_HOST: https://img.example.com

  # From basket to order.
  checkout:
    enabled: true
    tag: 4.17.2
    port: 8080
    replicas: 3
    autoscaling:
      enabled: true
      minReplicas: 3
      maxReplicas: 20
      targetCPU: 75
    resources:
      requests:
        cpu: 250m
        memory: 1Gi
      limits:
        memory: 1Gi
    probe:
      path: /-/health
      periodSeconds: 15
    env:
      PAYMENT_URL: http://payments:8080
      PAYMENT_TIMEOUT: 8s
      GUEST_CHECKOUT: 'true'
    podAnnotations:
      example.com/scrape: 'true'
      example.com/metrics-path: /metrics

  # Campaign codes.
  coupons:
    enabled: true
    tag: 5.18.3
    port: 3000
    resources:
      requests:
        cpu: 50m
        memory: 256Mi
    probe:
      path: /-/health
      periodSeconds: 15
    env:
      MAX_PER_ORDER: '2'
    podAnnotations:
      example.com/scrape: 'true'
      example.com/metrics-path: /metrics

  # Carrier bookings.
  delivery:
    enabled: true
    tag: 1.19.3
    port: 9000
    replicas: 2
    resources:
      requests:
        cpu: 500m
        memory: 512Mi
      limits:
        memory: 512Mi
    probe:
      path: /ready
      periodSeconds: 10
    env:
      CARRIER_API: https://carriers.example.net/v2
      CUTOFF: '16:30'
      LABEL_FORMAT: pdf

  # Nightly files for the warehouse.
  exports:
    enabled: false
    tag: 4.11.4
    port: 8080
    replicas: 1
    resources:
      requests:
        cpu: 100m
        memory: 2Gi
      limits:
        memory: 2Gi
    probe:
      path: /-/health
      periodSeconds: 5
    env:
      BATCH_ROWS: '50000'
      COMPRESSION: zstd
    podAnnotations:
      example.com/scrape: 'true'
      example.com/metrics-path: /metrics

  # Scores each order.
  fraud:
    enabled: true
    tag: 3.16.7
    port: 3000
    replicas: 4
    logLevel: debug
    autoscaling:
      enabled: true
      minReplicas: 1
      maxReplicas: 8
      targetCPU: 75
    resources:
      requests:
        cpu: 500m
        memory: 1536Mi
      limits:
        memory: 1536Mi
    probe:
      path: /ready
      periodSeconds: 15
    env:
      REVIEW_THRESHOLD: '0.72'
      BLOCK_THRESHOLD: '0.95'
      RULES_REFRESH: 5m

  # The public API.
  gateway:
    enabled: true
    tag: 1.16.6
    port: 8080
    autoscaling:
      enabled: true
      minReplicas: 4
      maxReplicas: 30
      targetCPU: 70
    resources:
      requests:
        cpu: 100m
        memory: 256Mi
      limits:
        memory: 256Mi
    probe:
      path: /ready
      periodSeconds: 10
    env:
      RATE_LIMIT: '600'
      CORS_ORIGINS: https://shop.example.com
      UPSTREAM_TIMEOUT: 15s
    podAnnotations:
      example.com/scrape: 'true'
      example.com/metrics-path: /metrics

  # Resizes photographs.
  images:
    enabled: true
    tag: 6.2.8
    port: 3000
    replicas: 2
    resources:
      requests:
        cpu: 250m
        memory: 256Mi
      limits:
        cpu: '2'
    probe:
      path: /-/health
      periodSeconds: 10
    env:
      MAX_PIXELS: '40000000'
      FORMATS: avif webp jpeg

  # Stock levels.
  inventory:
    enabled: true
    tag: 5.25.7
    port: 8080
    replicas: 1
    autoscaling:
      enabled: false
      minReplicas: 2
      maxReplicas: 6
      targetCPU: 60
    resources:
      requests:
        cpu: 250m
        memory: 512Mi
      limits:
        memory: 512Mi
    probe:
      path: /ready
      periodSeconds: 15
    env:
      RESERVATION_MINUTES: '20'
      SYNC_INTERVAL: 45s

  # Points and tiers.
  loyalty:
    enabled: false
    tag: 1.23.4
    port: 9000
    replicas: 1
    resources:
      requests:
        cpu: 250m
        memory: 256Mi
      limits:
        memory: 256Mi
    probe:
      path: /-/health
      periodSeconds: 10
    env:
      POINTS_PER_EURO: '5'

  # Transactional mail.
  mailer:
    enabled: true
    tag: 3.0.7
    port: 3000
    resources:
      requests:
        cpu: 100m
        memory: 256Mi
      limits:
        memory: 256Mi
    probe:
      path: /-/health
      periodSeconds: 5
    env:
      SMTP_HOST: smtp.example.com
      FROM_ADDRESS: no-reply@example.com

  # The system of record.
  orders:
    enabled: true
    tag: 2.24.4
    port: 8080
    replicas: 4
    resources:
      requests:
        cpu: 100m
        memory: 1Gi
      limits:
        memory: 1Gi
    probe:
      path: /ready
      periodSeconds: 10
    env:
      DB_POOL: '40'
      OUTBOX_POLL: 250ms
      BROKER_URL: amqps://broker:5671

  # Talks to the payment provider.
  payments:
    enabled: true
    tag: 4.2.2
    port: 9000
    replicas: 3
    resources:
      requests:
        cpu: 500m
        memory: 768Mi
      limits:
        memory: 768Mi
    probe:
      path: /-/health
      periodSeconds: 10
    env:
      PROVIDER_URL: https://pay.example.net
      CAPTURE_MODE: delayed

  # Price lists.
  pricing:
    enabled: true
    tag: 4.27.8
    port: 3000
    replicas: 1
    autoscaling:
      enabled: true
      minReplicas: 3
      maxReplicas: 9
      targetCPU: 75
    resources:
      requests:
        cpu: 500m
        memory: 640Mi
      limits:
        memory: 640Mi
    probe:
      path: /ready
      periodSeconds: 15
    env:
      ROUNDING: half-even
      TAX_TABLE: eu

  # Related products.
  recommendations:
    enabled: true
    tag: 2.4.1
    port: 8080
    replicas: 2
    resources:
      requests:
        cpu: 100m
        memory: 256Mi
    probe:
      path: /healthz
      periodSeconds: 15
    env:
      NEIGHBOURS: '24'
      INDEX_PATH: /data/index
    podAnnotations:
      example.com/scrape: 'true'
      example.com/metrics-path: /metrics

  # Return requests.
  returns:
    enabled: true
    tag: 4.26.9
    port: 8080
    replicas: 1
    resources:
      requests:
        cpu: 250m
        memory: 384Mi
      limits:
        memory: 384Mi
    probe:
      path: /ready
      periodSeconds: 5
    env:
      RETURN_WINDOW_DAYS: '30'
    podAnnotations:
      example.com/scrape: 'true'
      example.com/metrics-path: /metrics

  # Ratings and moderation.
  reviews:
    enabled: true
    tag: 5.11.9
    port: 3000
    replicas: 2
    resources:
      requests:
        cpu: 100m
        memory: 384Mi
      limits:
        memory: 384Mi
    probe:
      path: /-/health
      periodSeconds: 15
    env:
      AUTO_PUBLISH: 'false'
      MIN_LENGTH: '20'

  # Query front end.
  search:
    enabled: true
    tag: 6.21.0
    port: 9000
    replicas: 3
    autoscaling:
      enabled: false
      minReplicas: 2
      maxReplicas: 10
      targetCPU: 75
    resources:
      requests:
        cpu: 500m
        memory: 2Gi
      limits:
        memory: 2Gi
    probe:
      path: /ready
      periodSeconds: 10
    env:
      SEARCH_URL: http://search-cluster:9200
      FUZZINESS: '1'
    podAnnotations:
      example.com/scrape: 'true'
      example.com/metrics-path: /metrics

  # Sitemaps and feeds.
  sitemap:
    enabled: true
    tag: 4.20.6
    port: 8080
    replicas: 1
    resources:
      requests:
        cpu: 100m
        memory: 128Mi
      limits:
        memory: 128Mi
    probe:
      path: /healthz
      periodSeconds: 5
    env:
      BASE_URL: https://shop.example.com

  # Events for partners.
  webhooks:
    enabled: true
    tag: 1.10.9
    port: 8080
    replicas: 2
    logLevel: debug
    resources:
      requests:
        cpu: 50m
        memory: 256Mi
      # limits:
      #   memory: 256Mi
    probe:
      path: /healthz
      periodSeconds: 15
    env:
      MAX_ATTEMPTS: '9'
      BACKOFF: exponential
    podAnnotations:
      example.com/scrape: 'true'
      example.com/metrics-path: /metrics

defaults:
  replicas: 2
  logLevel: warn

services:
  checkout:
    tag: 4.18.0
  coupons:
    resources:
      limits:
        memory: 256Mi
  inventory:
    autoscaling:
      enabled: true
  loyalty:
    enabled: true
  returns:
    replicaCount: 3
  search:
    replicas: 6
    resources:
      limits:
        memory: null
  sitemap:
    replicas: 2

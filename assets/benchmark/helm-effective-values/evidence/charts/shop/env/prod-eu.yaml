services:
  checkout:
    tag: 4.19.1
  fraud:
    autoscaling:
      minReplicas: 4
  images:
    resources:
      limits:
        memory: 1Gi

services:
  billing:
    env:
      CURRENCY: USD
  exports:
    enabled: true
  fraud:
    autoscaling:
      minReplicas: 3
  reviews:
    replicas: 1

services:
  catalog:
    autoscaling:
      enabled: true
  checkout:
    tag: 4.18.3
    env:
      GUEST_CHECKOUT: "false"
  delivery:
    replicas: 1
  recommendations:
    enabled: false
  sitemap:
    replicas: 1

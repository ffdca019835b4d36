apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: mailer
  namespace: shop
spec:
  dependsOn:
    - name: dns-cache
      namespace: network
  values:
    smtp:
      host: relay.example.com

apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: search
  namespace: shop
spec:
  suspend: true
  dependsOn:
    - name: broker
      namespace: data

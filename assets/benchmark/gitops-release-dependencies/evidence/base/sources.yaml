apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: base
  namespace: flux-system
spec:
  interval: 1h
  url: https://charts.example.com/base
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: vendor
  namespace: flux-system
spec:
  interval: 1h
  url: https://charts.example.com/vendor
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: apps
  namespace: flux-system
spec:
  interval: 1h
  url: https://charts.example.com/apps
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: incubator
  namespace: flux-system
spec:
  interval: 1h
  url: https://charts.example.com/incubator
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: legacy
  namespace: flux-system
spec:
  interval: 1h
  url: https://charts.example.com/legacy

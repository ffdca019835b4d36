apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
patches:
  - patch: |
      $patch: delete
      apiVersion: source.toolkit.fluxcd.io/v1
      kind: HelmRepository
      metadata:
        name: incubator
        namespace: flux-system
  - patch: |
      $patch: delete
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata:
        name: image-verifier
        namespace: security
  - patch: |
      $patch: delete
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata:
        name: dns-publisher
        namespace: network
  - target:
      kind: HelmRelease
      labelSelector: rollout=manual
      namespace: data
    patch: |
      - op: add
        path: /spec/suspend
        value: true
  - target:
      kind: HelmRelease
      name: snapshots
    patch: |
      - op: replace
        path: /spec/suspend
        value: false
  - target:
      kind: HelmRelease
      name: broker
    patch: |
      - op: replace
        path: /spec/suspend
        value: false
  - target:
      kind: HelmRelease
      name: metrics
    patch: |
      - op: add
        path: /spec/dependsOn/-
        value:
          name: secret-sync
          namespace: security
  - path: mailer.yaml

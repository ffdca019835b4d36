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
        name: legacy
        namespace: flux-system
  - target:
      kind: HelmRelease
      name: ingress
    patch: |
      - op: add
        path: /spec/dependsOn/-
        value:
          name: secret-sync
          namespace: security
  - target:
      kind: HelmRelease
      name: dashboards
    patch: |
      - op: add
        path: /spec/suspend
        value: true

# An output is "true" if a changed path matches one of its globs. Globs start at the root, and * does not cross a slash.
api:
  - services/api/**
  - libs/money/**
  - proto/**
worker:
  - services/worker/**
  - libs/queue/**
  - proto/**
web:
  - web/**
  - libs/ui/**
infra:
  - infra/**
charts:
  - charts/**
  - services/*/config/*.yaml
docs:
  - docs/**
  - '*.md'
schema:
  - services/*/migrations/**

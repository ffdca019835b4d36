apiVersion: v1
kind: ConfigMap
metadata:
  name: quotes
data:
  HTTP_PORT: '8000'
  ADMIN_PORT: '9464'
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shared
data:
  ADMIN_PORT: '9090'
  LOG_LEVEL: info

{{- range $name, $service := .Values.services }}
{{- if $service.enabled }}
{{- $scaled := dig "autoscaling" "enabled" false $service }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  {{- if not $scaled }}
  replicas: {{ $service.replicas | default $.Values.defaults.replicas }}
  {{- end }}
  selector:
    matchLabels:
      app: {{ $name }}
  template:
    metadata:
      labels:
        app: {{ $name }}
      {{- with $service.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      containers:
        - name: app
          image: {{ $.Values.registry }}/{{ $name }}:{{ $service.tag }}
          ports:
            - containerPort: {{ $service.port }}
          readinessProbe:
            httpGet:
              path: {{ $service.probe.path }}
              port: {{ $service.port }}
            periodSeconds: {{ $service.probe.periodSeconds }}
          env:
            - name: LOG_LEVEL
              value: {{ $service.logLevel | default $.Values.defaults.logLevel }}
            {{- range $key, $value := $service.env }}
            - name: {{ $key }}
              value: {{ $value | quote }}
            {{- end }}
          resources: {{- toYaml $service.resources | nindent 12 }}
{{- if $scaled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $name }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ $name }}
  minReplicas: {{ $service.autoscaling.minReplicas }}
  maxReplicas: {{ $service.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: {{ $service.autoscaling.targetCPU }}
{{- end }}
{{- end }}
{{- end }}

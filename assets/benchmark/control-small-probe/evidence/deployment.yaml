apiVersion: apps/v1
kind: Deployment
metadata:
  name: quotes
spec:
  replicas: 2
  selector:
    matchLabels:
      app: quotes
  template:
    metadata:
      labels:
        app: quotes
    spec:
      containers:
        - name: app
          image: registry.example.com/shop/quotes:1.9.0
          envFrom:
            - configMapRef:
                name: shared
            - configMapRef:
                name: quotes
          env:
            - name: HTTP_PORT
              value: '8080'
          ports:
            - name: http
              containerPort: 8080
            - name: admin
              containerPort: 9090
          readinessProbe:
            httpGet:
              path: /ready
              port: admin

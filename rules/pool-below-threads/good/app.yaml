apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
spec:
  replicas: 4
  selector:
    matchLabels: {app: orders}
  template:
    metadata:
      labels: {app: orders}
    spec:
      containers:
        - name: orders
          image: example/orders:1.0
          command: [bundle, exec, sidekiq, -c, "10", -e, production]
          env:
            - name: DATABASE_URL
              value: postgresql://app@db-rw/shop
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: db
spec:
  instances: 1
  postgresql:
    parameters:
      max_connections: "100"

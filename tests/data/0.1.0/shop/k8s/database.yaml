apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: orders-db
  namespace: shop
spec:
  instances: 2
  postgresql:
    parameters:
      max_connections: "180"
      idle_session_timeout: 10min
  storage:
    size: 50Gi

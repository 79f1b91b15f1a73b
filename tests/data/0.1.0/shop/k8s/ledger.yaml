# A vendor's image: there is no source for it here, only its HikariCP file.
apiVersion: v1
kind: ConfigMap
metadata:
  name: ledger
  namespace: shop
data:
  hikari.properties: |
    jdbcUrl=jdbc:postgresql://pgbouncer:6432/shop
    username=ledger
    maximumPoolSize=20
    connectionTimeout=1000
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
  namespace: shop
spec:
  replicas: 4
  selector:
    matchLabels: {app: ledger}
  template:
    metadata:
      labels: {app: ledger}
    spec:
      containers:
        - name: ledger
          image: vendor/ledger:7.2
          volumeMounts:
            - {name: config, mountPath: /etc/ledger}
      volumes:
        - name: config
          configMap: {name: ledger}

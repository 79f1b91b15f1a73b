apiVersion: apps/v1
kind: Deployment
metadata:
  name: reports
  namespace: shop
spec:
  replicas: 3
  selector:
    matchLabels: {app: reports}
  template:
    metadata:
      labels: {app: reports}
    spec:
      containers:
        - name: reports
          image: example/reports:1.9.0
          env:
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: reports-db, key: password}
            - name: DATABASE_URL
              value: postgresql+psycopg2://reports:$(PGPASSWORD)@orders-db-ro/shop
            - name: DB_POOL_SIZE
              value: "4"

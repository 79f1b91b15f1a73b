apiVersion: v1
kind: ConfigMap
metadata:
  name: pgbouncer
  namespace: shop
data:
  pgbouncer.ini: |
    [databases]
    shop = host=orders-db-rw

    [pgbouncer]
    listen_addr = *
    pool_mode = transaction
    default_pool_size = 15
    max_client_conn = 500
    ignore_startup_parameters = extra_float_digits
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pgbouncer
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels: {app: pgbouncer}
  template:
    metadata:
      labels: {app: pgbouncer}
    spec:
      containers:
        - name: pgbouncer
          image: edoburu/pgbouncer:v1.23.1-p3
          volumeMounts:
            - {name: config, mountPath: /etc/pgbouncer}
      volumes:
        - name: config
          configMap: {name: pgbouncer}
---
apiVersion: v1
kind: Service
metadata:
  name: pgbouncer
  namespace: shop
spec:
  selector: {app: pgbouncer}
  ports:
    - port: 6432

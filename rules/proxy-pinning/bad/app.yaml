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
          env:
            - name: SPRING_DATASOURCE_URL
              value: jdbc:postgresql://shop.proxy-c9akciq32.eu-west-1.rds.amazonaws.com/shop
            - name: SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE
              value: "10"
            - name: SPRING_DATASOURCE_HIKARI_MAXLIFETIME
              value: "900000"
            - name: SPRING_DATASOURCE_HIKARI_CONNECTIONINITSQL
              value: SET search_path TO orders

# 92 connections are usable, so 7 replicas and their surge fit. No pod of these is ever scheduled.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      schedulerName: none
      containers:
        - {name: db, image: "localhost/postgres:16", args: [-c, max_connections=100]}
---
apiVersion: v1
kind: Service
metadata: {name: db}
spec: {selector: {app: db}, ports: [{port: 5432}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  replicas: 2
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      schedulerName: none
      containers:
        - name: api
          image: localhost/api:1
          env:
            - {name: SPRING_DATASOURCE_URL, value: "jdbc:postgresql://db/shop"}
            - {name: SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE, value: "10"}

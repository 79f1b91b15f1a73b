maxReplicas: 2
env: {}
database:
  variable: SPRING_DATASOURCE_URL
  scheme: jdbc:postgresql
  pooled: false

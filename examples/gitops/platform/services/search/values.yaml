maxReplicas: 8
database:
  variable: DATABASE_URL
  scheme: postgresql
  pooled: true

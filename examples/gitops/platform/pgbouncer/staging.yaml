replicas: 1
server: larkspur-staging.c7kq2xw9ah3e.eu-west-1.rds.amazonaws.com
poolSize: 20

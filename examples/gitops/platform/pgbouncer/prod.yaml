replicas: 2
server: larkspur-prod.c7kq2xw9ah3e.eu-west-1.rds.amazonaws.com
poolSize: 20

database:
  host: larkspur-staging.c7kq2xw9ah3e.eu-west-1.rds.amazonaws.com

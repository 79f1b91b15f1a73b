databases:
  shop:
    hosts: [shop.proxy-c9akciq32.eu-west-1.rds.amazonaws.com]
    max_connections: 200

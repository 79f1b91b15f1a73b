databases:
  shop:
    hosts: [db.example.com]
    max_connections: 200
poolers:
  main: {config: pgbouncer.ini, hosts: [pgbouncer.example.com], pods: 1, version: "1.24"}

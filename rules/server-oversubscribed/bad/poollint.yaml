databases:
  shop:
    hosts: [db.example.com]
    max_connections: 200
    cores: 2

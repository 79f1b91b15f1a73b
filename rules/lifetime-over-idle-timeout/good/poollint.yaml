databases:
  shop:
    hosts: [db.example.com]
    max_connections: 200
    idle_timeouts: [aws-nlb]

- image: timescale/timescaledb-ha:pg14
  command: [/bin/bash, -c, exec patroni /etc/timescaledb/patroni.yaml]
  env: {PATRONI_SCOPE: metrics}
  files:
    /etc/timescaledb/patroni.yaml: |
      bootstrap: {dcs: {postgresql: {parameters: {max_connections: 250}}}}
      postgresql: {parameters: {max_connections: 900}}
  limit: "250"
- {image: acme/patroni, limit: 100~}

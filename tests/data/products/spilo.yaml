- {image: "ghcr.io/zalando/spilo-16:3.3-p1", limit: 100~}
- image: ghcr.io/zalando/spilo-16:3.3-p1
  env: {SPILO_CONFIGURATION: "bootstrap: {dcs: {postgresql: {parameters: {max_connections: 400}}}}"}
  limit: "400"
- {image: ghcr.io/zalando/spilo-16, command: [psql, -h, pg, -d, shop], pools: [pg/shop 1]}

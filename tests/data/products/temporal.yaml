- image: temporalio/server:1.31.2
  env: {SERVICES: history, SEEN_AT: pg}
  files:
    /etc/temporal/config/config_template.yaml: |
      persistence:
        datastores:
          default:
            sql:
              pluginName: postgres12
              connectAddr: {{ env "SEEN_AT" | quote }}
              databaseName: flows
              maxConns: 25
          visibility:
            sql: {pluginName: postgres12, connectAddr: "pg:5432", databaseName: seen, maxConns: 5}
  pools: [pg/flows 25, pg/seen 5~]
- {image: temporalio/auto-setup, env: {DB: postgres12, POSTGRES_SEEDS: pg}, pools: [pg/temporal 80~, pg/temporal_visibility 40~]}
- {image: temporalio/server, env: {CASSANDRA_SEEDS: ring}, pools: []}
- image: temporalio/server
  command: [temporal-server, start, --service=matching]
  env: {DB: postgres12, POSTGRES_SEEDS: pg, ENABLE_ES: "true"}
  pools: [pg/temporal 20]

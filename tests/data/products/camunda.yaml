- {image: "camunda/camunda-bpm-platform:7.21.0", env: {DB_URL: "jdbc:postgresql://pg/bpm"}, pools: [pg/bpm 20~]}
- {image: "camunda/camunda-bpm-platform:wildfly-7.21.0", env: {DB_URL: "jdbc:postgresql://pg/bpm", DB_CONN_MAXACTIVE: 8}, pools: [pg/bpm 8]}
- {image: camunda/camunda-bpm-platform, pools: []}
- {image: "camunda/camunda-bpm-platform:run-7.22.0", env: {DB_URL: "jdbc:postgresql://pg/bpm", DB_CONN_MAXACTIVE: 8}, pools: [pg/bpm 10]}
- {image: "camunda/camunda-bpm-platform:run-7.22.0", pools: []}
- image: acme/decisions
  env: {DB_URL: "jdbc:postgresql://pg/bpm", DB_DRIVER: org.postgresql.Driver}
  files: {/camunda/configuration/production.yml: "server.port: 8443"}
  pools: [pg/bpm 10~]

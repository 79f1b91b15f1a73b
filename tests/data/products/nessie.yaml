- image: "ghcr.io/projectnessie/nessie:0.104.1"
  files: {/deployments/config/application.properties: "quarkus.datasource.postgresql.jdbc.url=jdbc:postgresql://pg/lake"}
  pools: [pg/lake 20~]
- {image: projectnessie/nessie, env: {QUARKUS_DATASOURCE_JDBC_URL: "jdbc:postgresql://pg/lake", QUARKUS_DATASOURCE_JDBC_MAX_SIZE: 8}, pools: [pg/lake 8]}
- {image: projectnessie/nessie, env: {NESSIE_VERSION_STORE_TYPE: ROCKSDB}, pools: []}

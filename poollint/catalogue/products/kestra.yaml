name: Kestra
images: [kestra/kestra]
files: [--config, -c, /app/confs]
address:
  url:
    - DATASOURCES_POSTGRES_URL
    - "KESTRA_CONFIGURATION:datasources.postgres.url"
    - "KESTRA_CONFIGURATION:datasources.mysql.url"
    - "file:datasources.postgres.url"
    - "file:datasources.mysql.url"
  engine: [=h2]
size:
  read:
    - DATASOURCES_POSTGRES_MAXIMUM_POOL_SIZE
    - "KESTRA_CONFIGURATION:datasources.postgres.maximumPoolSize"
    - "KESTRA_CONFIGURATION:datasources.postgres.maximum-pool-size"
    - "file:datasources.postgres.maximumPoolSize"
    - "file:datasources.postgres.maximum-pool-size"
    - "file:datasources.mysql.maximumPoolSize"
  default: 10
  assumed: this release of Kestra leaves HikariCP's default, which its newest code raises
evidence:
  - "kestra-io/kestra 0.19: jdbc/build.gradle, selfrun.sh; later, DatasourcePoolSizeDefaulter.java"
  - "kestra-io/helm-charts 1.0: templates/deployment.yaml"

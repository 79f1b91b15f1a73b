name: Kubeflow Pipelines
images: [kubeflow/kfp-api-server, ml-pipeline/api-server, kubeflow/kfp-cache-server, ml-pipeline/cache-server]
address:
  engine: [=mysql]
  host: [DBCONFIG_MYSQLCONFIG_HOST, DBCONFIG_HOST, =mysql]
  port: [DBCONFIG_MYSQLCONFIG_PORT, DBCONFIG_PORT]
  database: [DBCONFIG_MYSQLCONFIG_DBNAME, DBCONFIG_DBNAME]
  user: [DBCONFIG_MYSQLCONFIG_USER, DBCONFIG_USER]
size: {default: unlimited, assumed: "nothing else limits this server's concurrent queries"}
roles:
  - when: {DBCONFIG_POSTGRESQLCONFIG_HOST: .}
    address:
      engine: [=postgres]
      host: [DBCONFIG_POSTGRESQLCONFIG_HOST]
      port: [DBCONFIG_POSTGRESQLCONFIG_PORT]
      database: [DBCONFIG_POSTGRESQLCONFIG_DBNAME]
      user: [DBCONFIG_POSTGRESQLCONFIG_USER]
  - when: {image: cache-server}
    address: {host: [--db_host, =mysql], port: [--db_port], database: [--db_name, =cachedb], user: [--db_user]}
evidence: ["kubeflow/pipelines 2.17: backend/src/apiserver/client_manager, backend/src/cache, manifests/kustomize"]
---
# It connects anew for each request.
name: ML Metadata
images: [ml_metadata_store_server]
when: {--mysql_config_host: .}
address:
  engine: [=mysql]
  host: [--mysql_config_host]
  port: [--mysql_config_port]
  database: [--mysql_config_database]
  user: [--mysql_config_user]
size: {default: unlimited, assumed: "nothing else limits ML Metadata's concurrent requests"}
evidence: ["google/ml-metadata 1.16: metadata_store_service_impl.cc, metadata_store_server_main.cc"]

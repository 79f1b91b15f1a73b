- {image: ghcr.io/kubeflow/kfp-api-server, env: {DBCONFIG_MYSQLCONFIG_HOST: my, DBCONFIG_MYSQLCONFIG_DBNAME: mlpipeline}, pools: [my/mlpipeline inf~]}
- {image: gcr.io/ml-pipeline/cache-server, args: [--db_driver=mysql, --db_host=my], pools: [my/cachedb inf~]}
- image: gcr.io/tfx-oss-public/ml_metadata_store_server:1.14.0
  command: [/bin/metadata_store_server, --mysql_config_database=metadb, --mysql_config_host=my]
  pools: [my/metadb inf~]

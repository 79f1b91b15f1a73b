- image: acme/hms
  env: {HIVE_METASTORE_ACCESS_MODE: readwrite, MYSQL_DB_HOST: my, MYSQL_DB_NAME: hive, MYSQL_CONNECTION_POOL_SIZE: 6}
  pools: [my/hive 6~, my/hive 6~]

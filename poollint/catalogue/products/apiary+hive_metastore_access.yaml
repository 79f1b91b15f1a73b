name: Apiary's Hive Metastore
images: [apiary-metastore*]
variables: HIVE_METASTORE_ACCESS_MODE
address: {engine: [=mysql], host: [MYSQL_DB_HOST], database: [MYSQL_DB_NAME]}
size: {read: [DATANUCLEUS_CONNECTION_POOL_MAX_POOLSIZE, MYSQL_CONNECTION_POOL_SIZE], default: 10}
assumed: Hive keeps just two pools, for objects and for transactions
roles:
  - {when: {command: 'allow-grant\.sh'}, kind: migration}
also: [{name: transactions}]
evidence: ["ExpediaGroup/apiary-metastore-docker: files/startup.sh, files/hive-site.xml"]

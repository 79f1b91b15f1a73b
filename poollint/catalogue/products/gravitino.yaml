name: Gravitino
images: [apache/gravitino]
files: [/*/gravitino.conf]
address:
  url: [GRAVITINO_ENTITY_STORE_RELATIONAL_JDBC_URL, "file:gravitino.entity.store.relational.jdbcUrl"]
  engine: [=h2]
  user: ["file:gravitino.entity.store.relational.jdbcUser"]
size:
  read: ["file:gravitino.entity.store.relational.maxConnections"]
  default: 100
  assumed: this release of Gravitino has the default of 100
no_more: Gravitino's catalogues connect to other servers
evidence: ["apache/gravitino 1.3: Configs.java, SqlSessionFactoryHelper.java, dev/charts/gravitino"]

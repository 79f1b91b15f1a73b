name: Metabase
images: [metabase/metabase, metabase/metabase-enterprise]
address:
  url: [MB_DB_CONNECTION_URI]
  engine: [MB_DB_TYPE, =h2]
  host: [MB_DB_HOST]
  port: [MB_DB_PORT]
  database: [MB_DB_DBNAME]
  user: [MB_DB_USER]
size: {read: [MB_APPLICATION_DB_MAX_CONNECTION_POOL_SIZE], default: 15}
no_more: no database that Metabase queries is on this server
evidence: ["metabase/metabase: src/metabase/app_db/connection_pool_setup.clj"]

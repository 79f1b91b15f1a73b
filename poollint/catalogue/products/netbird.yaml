name: NetBird
images: [netbirdio/management, netbirdio/netbird-server]
address:
  url:
    - NB_STORE_ENGINE_POSTGRES_DSN
    - NETBIRD_STORE_ENGINE_POSTGRES_DSN
    - NB_STORE_ENGINE_MYSQL_DSN
    - NETBIRD_STORE_ENGINE_MYSQL_DSN
  engine: [=sqlite]
size: {read: [NB_SQL_MAX_OPEN_CONNS], zero: unlimited, assumed: "its default size follows the node's CPUs"}
no_more: NetBird has no second pool, though recent releases have one of 30 for PostgreSQL
evidence: ["netbirdio/netbird 0.77: management/server/store/sql_store.go, store.go, combined/cmd/root.go"]

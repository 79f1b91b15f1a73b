name: Wakapi
images: [muety/wakapi]
files: [/app/config.yml]
address:
  url: [WAKAPI_DB_DSN]
  engine: [WAKAPI_DB_TYPE, "file:db.dialect", =sqlite3]
  host: [WAKAPI_DB_HOST, "file:db.host"]
  port: [WAKAPI_DB_PORT]
  database: [WAKAPI_DB_NAME, "file:db.name"]
  user: [WAKAPI_DB_USER]
size: {read: [WAKAPI_DB_MAX_CONNECTIONS, "file:db.max_conn"], default: 10, before: {"2.13": 2}}
evidence: ["muety/wakapi 2.17 and its history: config/config.go, main.go"]

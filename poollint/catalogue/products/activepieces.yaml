name: Activepieces
images: [activepieces/activepieces]
address:
  url: [AP_POSTGRES_URL]
  host: [AP_POSTGRES_HOST]
  port: [AP_POSTGRES_PORT]
  database: [AP_POSTGRES_DATABASE]
  user: [AP_POSTGRES_USERNAME]
size: {read: [AP_POSTGRES_POOL_SIZE], default: 10, assumed: "Activepieces leaves node-postgres's default"}
no_more: Activepieces has one pool
roles:
  - {when: {AP_CONTAINER_TYPE: ^worker$}, kind: none}
  - {when: {AP_DB_TYPE: lite}, kind: none}
evidence: ["activepieces/activepieces: its reference of variables, and its DataSource for PostgreSQL"]

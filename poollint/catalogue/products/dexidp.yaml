name: Dex
images: [dexidp/dex]
when: {command: '^$|\bserve\b'}
files: [operand, /etc/dex/*.yaml]
address:
  engine: ["file:storage.type", =sqlite3]
  host: ["file:storage.config.host"]
  port: ["file:storage.config.port"]
  database: ["file:storage.config.database"]
  user: ["file:storage.config.user"]
size: {read: ["file:storage.config.maxOpenConns"], default: 5, zero: default, negative: unlimited}
max_lifetime: {read: ["file:storage.config.connMaxLifetime"], default: unlimited, unit: s, zero: unlimited}
roles:
  # The settings of the pool reach PostgreSQL alone.
  - {when: {"file:storage.type": mysql}, kind: unpooled, max_lifetime: {}}
evidence: ["dexidp/dex 2.45: storage/sql/config.go, storage/ent/mysql.go", "chart: dexidp/helm-charts"]

name: Harbor
images: [goharbor/harbor-core, bitnami*/harbor-core]
address:
  host: [POSTGRESQL_HOST]
  port: [POSTGRESQL_PORT]
  database: [POSTGRESQL_DATABASE]
  user: [POSTGRESQL_USERNAME]
size: {read: [POSTGRESQL_MAX_OPEN_CONNS], default: unlimited, zero: unlimited}
max_lifetime: {read: [POSTGRESQL_CONN_MAX_LIFETIME], default: 5m, zero: unlimited}
evidence:
  - "goharbor/harbor: src/lib/config/metadata/metadatalist.go, src/common/dao/pgsql.go"
  - "chart: goharbor/harbor-helm"
---
name: Harbor's job service
images: [goharbor/harbor-jobservice, bitnami*/harbor-jobservice]
size: {assumed: "it asks Harbor's core for its address and its pool's size, which is the core's"}
evidence: ["goharbor/harbor: src/jobservice/main.go, src/jobservice/job/impl/context.go"]
---
name: Harbor's exporter
images: [goharbor/harbor-exporter, bitnami*/harbor-exporter]
address:
  host: [HARBOR_DATABASE_HOST]
  port: [HARBOR_DATABASE_PORT]
  database: [HARBOR_DATABASE_DBNAME]
  user: [HARBOR_DATABASE_USERNAME]
size: {read: [HARBOR_DATABASE_MAX_OPEN_CONNS], zero: unlimited}
assumed: scrapes can fill the exporter's pool
evidence: ["goharbor/harbor: src/cmd/exporter/main.go", "chart: goharbor/harbor-helm"]
---
name: Harbor's PostgreSQL
images: [goharbor/harbor-db]
when: {command: '^$|entrypoint|^\d'}
max_connections: {read: [POSTGRES_MAX_CONNECTIONS], default: 1024, before: {"2.0.2": 100}, zero: 262143}
evidence: ["goharbor/harbor: make/photon/db/docker-entrypoint.sh", "chart: goharbor/harbor-helm"]

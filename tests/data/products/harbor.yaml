- image: goharbor/harbor-core:v2.13.0
  env: {POSTGRESQL_HOST: pg, POSTGRESQL_DATABASE: registry, POSTGRESQL_MAX_OPEN_CONNS: 900}
  pools: [pg/registry 900]
- {image: goharbor/harbor-jobservice, pools: ["?/? ?"]}
- image: goharbor/harbor-exporter
  env: {HARBOR_DATABASE_HOST: pg, HARBOR_DATABASE_DBNAME: registry, HARBOR_DATABASE_MAX_OPEN_CONNS: 50}
  pools: [pg/registry 50~]
- {image: "goharbor/harbor-db:v2.0.1", limit: "100"}
- {image: "goharbor/harbor-db:v2.13.0", limit: "1024"}
- {image: "goharbor/harbor-db:v2.13.0", env: {POSTGRES_MAX_CONNECTIONS: 300}, limit: "300"}

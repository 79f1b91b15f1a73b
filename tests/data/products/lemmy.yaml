- {image: "dessalines/lemmy:0.19.11", env: &db {LEMMY_DATABASE_URL: "postgres://u@pg/lemmy"}, pools: [pg/lemmy 30~]}
- {image: "dessalines/lemmy:0.19.1", env: *db, files: {/config/config.hjson: "{hostname: example.org}"}, pools: [pg/lemmy 95]}
- image: dessalines/lemmy:0.19.11
  env: *db
  files: {/config/config.hjson: "{\n  database: {\n    host: pg\n    pool_size: 5\n  }\n  hostname: example.org\n}"}
  pools: [pg/lemmy 30~]
  unread: [config.hjson]

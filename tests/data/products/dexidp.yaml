- image: ghcr.io/dexidp/dex:v2.44.0
  files: {/etc/dex/config.yaml: "storage: {type: postgres, config: {host: pg, database: dex, maxOpenConns: 0}}"}
  pools: [pg/dex 5]
- {image: dexidp/dex, files: {/etc/dex/config.yaml: "storage: {type: kubernetes}"}, pools: []}
- image: dexidp/dex
  args: [dex, serve, /config/sso.yaml]
  files: {/config/sso.yaml: "storage: {type: postgres, config: {host: pg, database: dex, maxOpenConns: 9}}"}
  pools: [pg/dex 9]
- image: dexidp/dex
  files: {/etc/dex/config.yaml: "storage: {type: mysql, config: {host: db, database: dex, maxOpenConns: 9}}"}
  pools: [db/dex inf]

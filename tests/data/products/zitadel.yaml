- image: ghcr.io/zitadel/zitadel:v4.13.0
  args: [start, --config, /config/zitadel-config-yaml, --config, /secrets/zitadel-secrets-yaml]
  files: &files
    /config/zitadel-config-yaml: "Database: {postgres: {Host: pg, Database: id, MaxOpenConns: 20}}"
    /secrets/zitadel-secrets-yaml: "Database: {Postgres: {MaxOpenConns: 35}}"
  pools: [pg/id 35]
- {image: zitadel/zitadel, args: [setup, --config, /config/zitadel-config-yaml], files: *files, pools: [pg/id migration]}

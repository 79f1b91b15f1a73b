- image: ghcr.io/backstage/backstage
  command: [node, packages/backend, --config, /app/app-config-from-configmap.yaml]
  env: {POSTGRES_HOST: pg}
  files: {/app/app-config-from-configmap.yaml: "backend: {database: {client: pg, connection: {host: '${POSTGRES_HOST}'}}}"}
  pools: ["pg/? ?"]
- image: ghcr.io/backstage/backstage
  command: [node, packages/backend, --config, /app/app-config-from-configmap.yaml]
  files: {/app/app-config-from-configmap.yaml: "backend: {database: {client: better-sqlite3, connection: ':memory:'}}"}
  pools: []

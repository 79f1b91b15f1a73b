- {image: infisical/infisical, env: {DB_CONNECTION_URI: "postgres://u@pg/keys"}, pools: [pg/keys 10~]}
- image: infisical/infisical
  env: {DB_CONNECTION_URI: "postgres://u@pg/keys", AUDIT_LOGS_DB_CONNECTION_URI: "postgres://u@pg/audit"}
  pools: [pg/keys 10~, pg/audit 10~]

name: Infisical
images: [infisical/infisical]
address: {url: [DB_CONNECTION_URI], host: [DB_HOST], port: [DB_PORT], database: [DB_NAME], user: [DB_USER]}
size: {default: 10}
assumed: this release of Infisical has one pool of 10
also:
  - {name: audit logs, when: {AUDIT_LOGS_DB_CONNECTION_URI: .}, address: {url: [AUDIT_LOGS_DB_CONNECTION_URI]}}
evidence: ["Infisical/infisical: backend/src/db/instance.ts"]

name: DevGuard
images: [l3montree-dev/devguard]
address: {engine: [=postgresql], host: [POSTGRES_HOST], port: [POSTGRES_PORT], database: [POSTGRES_DB], user: [POSTGRES_USER]}
size: {read: [DB_MAX_OPEN_CONNS], default: 25, zero: default}
roles:
  - {when: {command: 'devguard-cli.* migrat'}, kind: migration}
evidence: ["l3montree-dev/devguard: database/db_pool_config.go"]

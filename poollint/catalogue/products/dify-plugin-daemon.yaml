name: Dify's plugin daemon
images: [langgenius/dify-plugin-daemon]
address: {engine: [DB_TYPE], host: [DB_HOST], port: [DB_PORT], database: [DB_DATABASE], user: [DB_USERNAME]}
since: 0.0.10
size: {read: [DB_MAX_OPEN_CONNS], default: 30, zero: unlimited}
max_lifetime: {read: [DB_CONN_MAX_LIFETIME], default: 1h, unit: s, zero: unlimited}
evidence: ["langgenius/dify-plugin-daemon 0.6 and its history: internal/types/app/config.go, internal/db"]

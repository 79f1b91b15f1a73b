name: Uptime Kuma
images: [louislam/uptime-kuma]
address:
  engine: [UPTIME_KUMA_DB_TYPE, =sqlite]
  host: [UPTIME_KUMA_DB_HOSTNAME]
  port: [UPTIME_KUMA_DB_PORT]
  database: [UPTIME_KUMA_DB_NAME]
  user: [UPTIME_KUMA_DB_USERNAME]
size: {read: [UPTIME_KUMA_DB_POOL_MAX_CONNECTIONS], default: 10, zero: default}
roles:
  - {when: {UPTIME_KUMA_DB_POOL_MAX_CONNECTIONS: '^\d{3}'}, size: {default: 100}}
  - {before: "2.1", size: {default: 10}}
  - {when: {UPTIME_KUMA_DB_TYPE: embedded}, kind: none}
evidence: ["louislam/uptime-kuma 2.0 to 2.5: server/database.js, server/setup-database.js"]

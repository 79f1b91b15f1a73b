name: Matrix Authentication Service
images: [matrix-authentication-service]
files: [--config, -c, MAS_CONFIG, /config-templates/*.yaml]
address:
  url: ["file:database.uri"]
  host: ["file:database.host"]
  port: ["file:database.port"]
  database: ["file:database.database"]
  user: ["file:database.username"]
size: {read: ["file:database.max_connections"], default: 10}
acquire_timeout: {read: ["file:database.connect_timeout"], default: 30s, unit: s}
max_lifetime: {read: ["file:database.max_lifetime"], default: 30m, unit: s}
roles:
  - {when: {command: '\b(?:database|config) \w'}, kind: migration}
evidence:
  - "element-hq/matrix-authentication-service: crates/config/src/sections/database.rs"
  - "chart: element-hq/ess-helm"

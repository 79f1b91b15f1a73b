name: Vaultwarden
images: [vaultwarden/server, dani-garcia/vaultwarden]
unread: [ENV_FILE, DATABASE_URL_FILE]
address: {url: [DATABASE_URL], engine: [=sqlite]}
size: {read: [DATABASE_MAX_CONNS], default: 10}
acquire_timeout: {read: [DATABASE_TIMEOUT], default: 30s, unit: s}
evidence: ["dani-garcia/vaultwarden 1.37: src/config.rs"]

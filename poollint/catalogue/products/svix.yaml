name: Svix
images: [svix/svix-server]
address: {url: [SVIX_DB_DSN, DATABASE_URL]}
size: {read: [SVIX_DB_POOL_MAX_SIZE], default: 100, before: {"1.45": 20}}
no_more: Svix's pool for migrations is closed
evidence: ["svix/svix-webhooks 2.0 and its history: server/svix-server/config.default.toml, src/cfg.rs"]

name: Gotify
images: [gotify/server]
files: [/app/config.yml, /etc/gotify/config.yml]
address:
  url: [GOTIFY_DATABASE_CONNECTION, "file:database.connection"]
  engine: [GOTIFY_DATABASE_DIALECT, "file:database.dialect", =sqlite3]
size: {default: 10}
evidence: ["gotify/server 2.0, 2.6 and 3.0: database/database.go, config/keys.go"]

name: PhotoPrism
images: [photoprism/photoprism]
address:
  url: [PHOTOPRISM_DATABASE_DSN]
  engine: [PHOTOPRISM_DATABASE_DRIVER, =sqlite]
  host: [PHOTOPRISM_DATABASE_SERVER]
  database: [PHOTOPRISM_DATABASE_NAME]
  user: [PHOTOPRISM_DATABASE_USER]
size: {read: [PHOTOPRISM_DATABASE_CONNS], zero: default, assumed: "its default size follows the node's CPUs"}
evidence: ["photoprism/photoprism 240915: internal/config/config_db.go, flags.go"]

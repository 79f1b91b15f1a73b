name: GoAlert
images: [goalert/goalert]
address: {url: [--db-url, GOALERT_DB_URL]}
size: {read: [--db-max-open, GOALERT_DB_MAX_OPEN], default: 15}
roles:
  - {when: {command: \bmigrate\b}, kind: migration}
evidence: ["target/goalert 0.34: app/cmd.go, app/defaults.go"]

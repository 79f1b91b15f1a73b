name: Trustify
images: [trustd]
address:
  url: [TRUSTD_DB_URL]
  host: [TRUSTD_DB_HOST]
  port: [TRUSTD_DB_PORT]
  database: [TRUSTD_DB_NAME, =trustify]
  user: [TRUSTD_DB_USER]
size: {read: [TRUSTD_DB_MAX_CONN], default: 75}
assumed: this container of Trustify fills one pool
roles:
  - {when: {command: '\bdb\b'}, kind: migration}
evidence: ["guacsec/trustify 0.3: common/src/config.rs"]

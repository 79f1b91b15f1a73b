name: Grist
images: [gristlabs/grist, gristlabs/grist-*]
address:
  engine: [TYPEORM_TYPE, =sqlite]
  host: [TYPEORM_HOST]
  port: [TYPEORM_PORT]
  database: [TYPEORM_DATABASE]
  user: [TYPEORM_USERNAME]
size: {read: ["TYPEORM_EXTRA:extra.max", "TYPEORM_EXTRA:poolSize"], default: 10, assumed: "Grist leaves node-postgres's default"}
no_more: Grist has one pool
evidence: ["gristlabs/grist-core 1.7: app/server/lib/dbUtils.ts"]

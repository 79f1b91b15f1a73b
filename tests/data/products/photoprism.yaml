- image: photoprism/photoprism
  env: {PHOTOPRISM_DATABASE_DRIVER: mysql, PHOTOPRISM_DATABASE_SERVER: "my:3306", PHOTOPRISM_DATABASE_NAME: photos, PHOTOPRISM_DATABASE_CONNS: 20}
  pools: [my/photos 20]

name: Immich
images: [immich-app/immich-server]
address:
  url: [DB_URL]
  host: [DB_HOSTNAME]
  port: [DB_PORT]
  database: [DB_DATABASE_NAME, =immich]
  user: [DB_USERNAME]
size: {default: 10}
processes: {default: 2}
assumed: each of Immich's workers has one pool of 10
roles:
  - {when: {IMMICH_WORKERS_INCLUDE: '^\w+$'}, processes: {default: 1}}
  - {when: {IMMICH_WORKERS_EXCLUDE: '^\w+$'}, processes: {default: 1}}
evidence: ["immich-app/immich: the driver's options and the default workers, in server/src"]

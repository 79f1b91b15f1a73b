name: Synapse
images: [matrixdotorg/synapse, element-hq/synapse, oci.element.io/synapse]
files: [-c, --config-path, SYNAPSE_CONFIG_PATH, /config-templates/*.yaml, =/data/homeserver.yaml]
address:
  engine: ["file:database.name"]
  host: ["file:database.args.host", POSTGRES_HOST]
  port: ["file:database.args.port", POSTGRES_PORT]
  database: ["file:database.args.dbname", "file:database.args.database", POSTGRES_DB]
  user: ["file:database.args.user", POSTGRES_USER]
unread: ["file:databases.0.name"]
size: {read: ["file:database.args.cp_max"], default: 5}
roles:
  # The image's template wrote the file.
  - when: {POSTGRES_HOST: ., "file:database.name": ^$}
    size: {read: [POSTGRES_CP_MAX], default: 10}
    assumed: homeserver.yaml is as the image's template wrote it
  - {when: {command: 'synapse\.config\b|\bgenerate\b'}, kind: none}
evidence:
  - "element-hq/synapse 1.157: docs/postgres.md, docker/start.py, docker/conf/homeserver.yaml; the default is Twisted's"
  - "chart: element-hq/ess-helm"

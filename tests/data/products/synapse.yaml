- image: matrixdotorg/synapse:v1.130.0
  files: {/data/homeserver.yaml: "database: {name: psycopg2, args: {host: pg, dbname: chat, cp_max: 15}}"}
  pools: [pg/chat 15]
- {image: matrixdotorg/synapse, files: {/data/homeserver.yaml: "database: {name: sqlite3}"}, pools: []}
- {image: matrixdotorg/synapse, pools: ["?/? 5~"]}
- {image: matrixdotorg/synapse, env: {POSTGRES_HOST: pg, POSTGRES_DB: chat}, pools: [pg/chat 10~]}

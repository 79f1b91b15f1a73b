- image: ghcr.io/tektoncd/results/api-b1b7ffa9ba32f7c3020c3b68830b30a8:v0.18.0
  files: {/etc/tekton/results/config: "DB_USER=\nDB_HOST=pg\nDB_NAME=results\nDB_MAX_OPEN_CONNECTIONS=10\n"}
  pools: [pg/results 10]

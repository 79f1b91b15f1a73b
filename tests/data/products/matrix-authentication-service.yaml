- image: ghcr.io/element-hq/matrix-authentication-service:1.23.0
  args: [server, --config, /conf/mas.yaml]
  files: {/conf/mas.yaml: "database: {uri: 'postgresql://u@pg/mas'}"}
  pools: [pg/mas 10]

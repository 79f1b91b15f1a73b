- image: ghcr.io/teamhanko/hanko:v2.1.0
  args: [serve, all, --config, /etc/config/config.yaml]
  files: {/etc/config/config.yaml: "database: {host: pg}"}
  pools: [pg/hanko 5]

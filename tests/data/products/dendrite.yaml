- image: ghcr.io/element-hq/dendrite-monolith:v0.15.2
  args: [--config, /etc/dendrite/dendrite.yaml]
  files: {/etc/dendrite/dendrite.yaml: "global: {database: {connection_string: 'postgresql://u@pg/dendrite'}}"}
  pools: [pg/dendrite 90+]

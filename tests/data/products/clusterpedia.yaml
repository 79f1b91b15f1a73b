- image: ghcr.io/clusterpedia-io/clusterpedia/apiserver:v0.9.0
  command: [/usr/local/bin/apiserver, --storage-config=/etc/clusterpedia/storage/store.yaml]
  files: {/etc/clusterpedia/storage/store.yaml: "{type: mysql, host: my, database: pedia}"}
  pools: [my/pedia 40]

- image: ghcr.io/berriai/litellm-database:main-stable
  args: [--config, /etc/litellm/config.yaml, --num_workers, "4"]
  env: {STORE: "postgresql://u@pg/llm?connection_limit=3"}
  files: {/etc/litellm/config.yaml: "general_settings: {database_url: os.environ/STORE, database_connection_pool_limit: 20}"}
  pools: [pg/llm 80]
- {image: ghcr.io/berriai/litellm, pools: []}

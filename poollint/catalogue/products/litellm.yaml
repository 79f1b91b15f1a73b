# It writes its own connection_limit into Prisma's URL.
name: LiteLLM
images: [berriai/litellm*, litellm/litellm*]
files: [--config, -c, CONFIG_FILE_PATH]
address:
  url: ["file:general_settings.database_url", DATABASE_URL]
  engine: [=none]
  host: [DATABASE_HOST]
  database: [DATABASE_NAME]
  user: [DATABASE_USERNAME]
size:
  read: ["file:general_settings.database_connection_pool_limit"]
  default: 10
  assumed: this release of LiteLLM defaults to 10
acquire_timeout: {read: ["file:general_settings.database_connection_pool_timeout"], default: 60s, unit: s}
processes: {read: [--num_workers, NUM_WORKERS], default: 1}
statements:
  unless:
    url:pgbouncer: ["true"]
evidence: ["BerriAI/litellm: litellm/proxy/proxy_cli.py, pull requests 17353 and 18780"]

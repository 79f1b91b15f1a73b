name: Kong
images: [kong, kong/kong-gateway]
files: [--conf, -c, /etc/kong/kong.conf]
address:
  engine: [KONG_DATABASE, "file:database", =postgres]
  host: [KONG_PG_HOST, "file:pg_host"]
  port: [KONG_PG_PORT, "file:pg_port"]
  database: [KONG_PG_DATABASE, "file:pg_database", =kong]
  user: [KONG_PG_USER, "file:pg_user"]
unread: [KONG_PG_RO_HOST]
size:
  read:
    - KONG_PG_POOL_SIZE
    - "file:pg_pool_size"
    - KONG_LUA_SOCKET_POOL_SIZE
    - "file:lua_socket_pool_size"
  default: 256
  before: {"3.5": 30}
threads: {read: [KONG_PG_MAX_CONCURRENT_QUERIES, "file:pg_max_concurrent_queries"], zero: unlimited}
processes:
  read: [KONG_NGINX_WORKER_PROCESSES, "file:nginx_worker_processes"]
  assumed: "the worker count follows the node's CPUs"
assumed: Kong opens as many connections as it may keep; only pg_backlog makes that a limit
roles:
  - {when: {KONG_PG_BACKLOG: '\d'}, assumed: ""}
  - {when: {command: '\bmigrations\b'}, kind: migration}
  - {when: {KONG_ROLE: data_plane}, kind: none}
evidence: ["Kong/kong 3.2 to 3.9: kong.conf.default, kong/templates/kong_defaults.lua", "chart: Kong/charts"]

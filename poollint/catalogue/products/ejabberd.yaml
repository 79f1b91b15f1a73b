name: ejabberd
images: [processone/ejabberd, ejabberd/ecs]
files: [/*/ejabberd.yml]
address:
  engine: ["file:sql_type", =none]
  host: ["file:sql_server"]
  port: ["file:sql_port"]
  database: ["file:sql_database"]
  user: ["file:sql_username"]
size: {read: ["file:sql_pool_size"], default: 10}
no_more: ejabberd serves one host, since each has a pool
evidence: ["processone/ejabberd: src/ejabberd_options.erl"]

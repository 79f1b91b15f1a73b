- image: ghcr.io/processone/ejabberd
  files: {/opt/ejabberd/conf/ejabberd.yml: "sql_type: pgsql\nsql_server: pg\nsql_database: chat\n"}
  pools: [pg/chat 10+]
- {image: ghcr.io/processone/ejabberd, pools: []}

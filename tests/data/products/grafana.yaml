- image: grafana/grafana:12.3.1
  files: &files
    /etc/grafana/grafana.ini: |
      [database]
      type = postgres
      host = $__env{SERVER}:5432
      ;max_open_conn = 0
      max_open_conn = 30
  env: {SERVER: pg}
  pools: [pg/grafana 30+]
- {image: grafana/grafana, files: *files, env: {SERVER: pg, GF_DATABASE_MAX_OPEN_CONN: 12}, pools: [pg/grafana 12+]}
- {image: grafana/grafana, env: {GF_DATABASE_URL: "postgres://u@pg/dash"}, pools: [pg/dash inf~]}
- {image: grafana/grafana, pools: []}

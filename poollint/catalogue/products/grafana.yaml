name: Grafana
images: [grafana/grafana, grafana/grafana-oss, grafana/grafana-enterprise, bitnami*/grafana]
files: [--config, GF_PATHS_CONFIG, /etc/grafana/grafana.ini, /opt/bitnami/grafana/conf/grafana.ini]
unread: [GF_DATABASE_URL__FILE, GF_DATABASE_MAX_OPEN_CONN__FILE, "file:database.connection_string"]
address:
  url: [GF_DATABASE_URL, "file:database.url"]
  engine: [GF_DATABASE_TYPE, "file:database.type", =sqlite3]
  host: [GF_DATABASE_HOST, "file:database.host"]
  database: [GF_DATABASE_NAME, "file:database.name", =grafana]
  user: [GF_DATABASE_USER, "file:database.user"]
size:
  read: [GF_DATABASE_MAX_OPEN_CONN, "file:database.max_open_conn"]
  default: unlimited
  zero: unlimited
  assumed: nothing else limits Grafana's concurrent queries
max_lifetime:
  read: [GF_DATABASE_CONN_MAX_LIFETIME, "file:database.conn_max_lifetime"]
  default: 4h
  unit: s
  zero: unlimited
no_more: Grafana's data sources and unified storage open no pools to this server
evidence: ["grafana/grafana: pkg/services/sqlstore/database_config.go", "chart: grafana/helm-charts"]

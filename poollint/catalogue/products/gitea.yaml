name: Gitea
images: [gitea/gitea, docker.gitea.com/gitea, go-gitea/gitea, bitnami*/gitea]
# The last is where its chart's init container has the section, with no heading.
files:
  - GITEA_APP_INI
  - =/data/gitea/conf/app.ini
  - /etc/gitea/app.ini
  - /env-to-ini-mounts/inlines/database
address:
  engine: [GITEA__database__DB_TYPE, "file:database.DB_TYPE", "file:DB_TYPE", =sqlite3]
  host: [GITEA__database__HOST, GITEA_DATABASE_HOST, "file:database.HOST", "file:HOST"]
  database: [GITEA__database__NAME, GITEA_DATABASE_NAME, "file:database.NAME", "file:NAME"]
  user: [GITEA__database__USER, GITEA_DATABASE_USERNAME, "file:database.USER", "file:USER"]
size:
  read: [GITEA__database__MAX_OPEN_CONNS, "file:database.MAX_OPEN_CONNS", "file:MAX_OPEN_CONNS"]
  default: unlimited
  zero: unlimited
  assumed: nothing else limits Gitea's concurrent queries
max_lifetime:
  read:
    - GITEA__database__CONN_MAX_LIFETIME
    - "file:database.CONN_MAX_LIFETIME"
    - "file:CONN_MAX_LIFETIME"
  zero: unlimited
evidence:
  - "go-gitea/gitea: modules/setting/database.go"
  - "chart: bitnami/charts"

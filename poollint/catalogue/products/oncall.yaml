# Django, so one connection for each process.
name: Grafana OnCall
images: [grafana/oncall]
address:
  engine: [DATABASE_TYPE, =mysql]
  host: [DATABASE_HOST, MYSQL_HOST]
  port: [DATABASE_PORT, MYSQL_PORT]
  database: [DATABASE_NAME, MYSQL_DB_NAME]
  user: [DATABASE_USER, MYSQL_USER]
size: {default: 1}
processes: {default: 5}
assumed: each of OnCall's processes holds one connection
roles:
  - {when: {command: 'manage\.py'}, processes: {default: 1}}
  - {when: {command: celery}, processes: {read: [CELERY_WORKER_CONCURRENCY], default: 1}}
evidence: ["grafana/oncall 1.16: engine/uwsgi.ini, celery_with_exporter.sh, settings/base.py, helm/oncall"]

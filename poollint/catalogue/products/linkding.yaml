# Django, so one connection for each thread.
name: linkding
images: [sissbruecker/linkding]
address:
  engine: [LD_DB_ENGINE, =sqlite]
  host: [LD_DB_HOST]
  port: [LD_DB_PORT]
  database: [LD_DB_DATABASE, =linkding]
  user: [LD_DB_USER, =linkding]
size: {default: 2}
processes: {default: 2}
assumed: each of linkding's web threads holds one connection, and its tasks none
evidence: ["sissbruecker/linkding 1.46: uwsgi.ini, bookmarks/settings/base.py"]

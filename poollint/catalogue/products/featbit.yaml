# It is Python, though it is given the connection string of FeatBit's .NET servers too.
name: FeatBit's analytics
images: [featbit/featbit-data-analytics-server]
address:
  url: [POSTGRES_CONNECTION_STRING]
  engine: [DB_PROVIDER]
  host: [POSTGRES_HOST]
  port: [POSTGRES_PORT]
  database: [POSTGRES_DATABASE, =featbit]
  user: [POSTGRES_USER]
# The pool keeps 10 open, which four threads never outgrow. Each thread inserts on one of its own.
size: {default: 10}
overflow: {default: 4}
processes: {default: 2}
assumed: all of its threads can insert events at once
evidence:
  - "featbit/featbit 5.4, modules/data-analytics: gunicorn.conf.py, app/setting.py, app/postgresql/client.py
    and models/event/util.py"

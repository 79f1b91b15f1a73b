# Django, so one connection for each thread.
name: Tandoor
images: [vabene1111/recipes]
address:
  url: [DATABASE_URL]
  engine: [DB_ENGINE, =sqlite]
  host: [POSTGRES_HOST]
  port: [POSTGRES_PORT]
  database: [POSTGRES_DB]
  user: [POSTGRES_USER]
size: {read: [--threads, GUNICORN_THREADS], default: 2}
processes: {read: [--workers, GUNICORN_WORKERS], default: 3}
assumed: each of Tandoor's threads holds one connection
roles:
  - {when: {command: gunicorn}, size: {read: [--threads], default: 1}, processes: {read: [--workers, -w], default: 1}}
evidence: ["TandoorRecipes/recipes 2.6: boot.sh, recipes/settings.py"]

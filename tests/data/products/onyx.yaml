- image: onyxdotapp/onyx-backend
  env: {POSTGRES_HOST: pg}
  command: [sh, -c, "alembic upgrade head && uvicorn onyx.main:app"]
  pools: [pg/postgres 50~, pg/postgres 50~, pg/postgres 15~]
- {image: onyxdotapp/onyx-backend, env: {POSTGRES_HOST: pg}, command: [celery, -A, onyx.background.celery.versioned_apps.light, worker], pools: [pg/postgres 32~]}
- {image: onyxdotapp/onyx-backend, env: {POSTGRES_HOST: pg}, command: [python, listener.py], pools: ["pg/postgres ?"]}

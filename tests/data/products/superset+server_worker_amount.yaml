- {image: "apache/superset:4.1.1", env: {DB_HOST: pg, DB_NAME: bi, SERVER_WORKER_AMOUNT: 3}, pools: [pg/bi 45~]}
- image: apache/superset:4.1.1
  command: [celery, --app=superset.tasks.celery_app:app, worker, -c, "4"]
  env: {DB_HOST: pg, DB_NAME: bi}
  pools: [pg/bi 4~]
- {image: acme/dashboards, env: {DB_HOST: pg, DB_NAME: bi, SERVER_WORKER_AMOUNT: 2, SERVER_THREADS_AMOUNT: 4}, pools: [pg/bi 8~]}

name: Onyx
images: [onyxdotapp/onyx-backend]
address: {engine: [=postgresql], host: [POSTGRES_HOST], port: [POSTGRES_PORT], database: [POSTGRES_DB, =postgres], user: [POSTGRES_USER]}
unread: [POSTGRES_USE_NULL_POOL]
size: {assumed: "this is not Onyx's server or one of its workers"}
assumed: Onyx fills its pools, overflow and all
roles:
  - when: &api {command: uvicorn}
    size: {read: [POSTGRES_API_SERVER_POOL_SIZE], default: 40}
    overflow: {read: [POSTGRES_API_SERVER_POOL_OVERFLOW], default: 10}
    processes: {read: [--workers], default: 1}
  - when: {command: celery}
    size: {read: [--concurrency], assumed: "its size follows the worker's concurrency"}
    overflow: {default: 8}
  - {when: {command: 'apps\.beat'}, size: {default: 2}, overflow: {default: 0}}
  - when: {command: 'apps\.primary'}
    size: {read: [--concurrency, CELERY_WORKER_PRIMARY_CONCURRENCY], default: 4}
    overflow: {read: [CELERY_WORKER_PRIMARY_POOL_OVERFLOW], default: 4}
  - {when: {command: 'apps\.light'}, size: {read: [--concurrency, CELERY_WORKER_LIGHT_CONCURRENCY], default: 24}}
  - {when: {command: 'apps\.heavy'}, size: {read: [--concurrency, CELERY_WORKER_HEAVY_CONCURRENCY], default: 4}}
  - {when: {command: 'apps\.docprocessing'}, size: {read: [--concurrency, CELERY_WORKER_DOCPROCESSING_CONCURRENCY], default: 6}}
  - {when: {command: 'apps\.docfetching'}, size: {read: [--concurrency, CELERY_WORKER_DOCFETCHING_CONCURRENCY], default: 1}}
  - {when: {command: 'apps\.user_file'}, size: {read: [--concurrency, CELERY_WORKER_USER_FILE_PROCESSING_CONCURRENCY], default: 2}}
  - {when: {command: 'apps\.scheduled'}, size: {read: [--concurrency, CELERY_WORKER_SCHEDULED_TASKS_CONCURRENCY], default: 4}}
  - when: {command: 'apps\.monitoring'}
    size: {read: [--concurrency, CELERY_WORKER_MONITORING_CONCURRENCY], default: 1}
    overflow: {default: 3}
also:
  - {name: async, when: *api}
  - name: read-only
    when: *api
    size: {read: [POSTGRES_API_SERVER_READ_ONLY_POOL_SIZE], default: 10}
    overflow: {read: [POSTGRES_API_SERVER_READ_ONLY_POOL_OVERFLOW], default: 5}
evidence: ["onyx-dot-app/onyx 4.6: onyx/main.py, configs/app_configs.py, db/engine, background/celery", "chart: onyx-dot-app/onyx"]

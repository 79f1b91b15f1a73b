# Django, so one connection for each thread.
name: Open Klant, Open Forms and the Objecttypes API
images: [maykinmedia/open-klant, openformulieren/open-forms, maykinmedia/objecttypes-api]
address: {host: [DB_HOST], port: [DB_PORT], database: [DB_NAME], user: [DB_USER]}
unread: [DB_POOL_MAX_SIZE, DB_POOL_MIN_SIZE]
size: {read: [UWSGI_THREADS], default: 4, before: {"2.13": 1}}
processes: {read: [UWSGI_PROCESSES], default: 4}
roles:
  - {when: {image: open-forms}, size: {read: [UWSGI_THREADS], default: 1}}
  - when: {image: objecttypes}
    size: {read: [UWSGI_THREADS], default: 4, before: {"3.3": 2}}
    processes: {read: [UWSGI_PROCESSES], default: 4, before: {"3.3": 2}}
  - when: {command: '^(?!$|.*start\.sh)'}
    size: {default: 1}
    processes: {default: 1}
    assumed: each of its processes holds one connection
  - {when: {DB_POOL_ENABLED: "^[ty1]"}, assumed: its pool has a connection for each thread}
  - {when: {command: celery_worker}, processes: {read: [CELERY_WORKER_CONCURRENCY], default: 1}}
  - {when: {command: flower}, kind: none}
  - {when: {command: setup_configuration}, kind: migration}
evidence:
  - "maykinmedia/open-klant 2.18, open-formulieren/open-forms 3.5 and maykinmedia/objecttypes-api 3.4,
    with their history: bin/docker_start.sh, bin/celery_worker.sh"

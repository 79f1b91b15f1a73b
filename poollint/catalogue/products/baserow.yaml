# Django, so one connection for each process.
name: Baserow
images: [baserow/backend]
size: {default: 1}
processes: {read: [--workers, BASEROW_AMOUNT_OF_GUNICORN_WORKERS], default: 3}
assumed: each of Baserow's processes holds one connection
roles:
  - when: {command: 'celery-(?:export)?worker'}
    processes: {read: [--concurrency, BASEROW_AMOUNT_OF_WORKERS], assumed: "its workers follow the node's CPUs"}
  - {when: {command: 'celery-beat|\bmanage\b'}, processes: {default: 1}}
  - {when: {command: '\bsetup\b|wait_for_db'}, kind: migration}
  - {when: {command: flower}, kind: none}
evidence: ["baserow/baserow: backend/docker/docker-entrypoint.sh"]

name: Open WebUI
images: [open-webui/open-webui]
address: {url: [DATABASE_URL], engine: [DATABASE_TYPE, =sqlite], host: [DATABASE_HOST]}
size: {read: [DATABASE_POOL_SIZE], default: 5}
overflow: {default: 10}
processes: {read: [UVICORN_WORKERS], default: 1}
pre_ping: [=true]
assumed: this release of Open WebUI fills one engine, with SQLAlchemy's defaults
roles:
  - {when: {DATABASE_POOL_SIZE: '\d'}, overflow: {read: [DATABASE_POOL_MAX_OVERFLOW], default: 0}}
  - {when: {DATABASE_POOL_SIZE: "^0$"}, kind: unpooled}
evidence: ["open-webui/open-webui: backend/open_webui/env.py, internal/db.py"]

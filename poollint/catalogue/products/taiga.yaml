# Django, so one connection for each process.
name: Taiga
images: [taigaio/taiga-back]
address: {host: [POSTGRES_HOST], port: [POSTGRES_PORT], database: [POSTGRES_DB], user: [POSTGRES_USER]}
size: {default: 1}
processes: {read: [--workers], default: 3}
assumed: each of Taiga's workers holds one connection
roles:
  - {when: {command: 'manage\.py'}, processes: {default: 1}}
  - {when: {command: async_entrypoint}, processes: {default: 4}}
evidence: ["taigaio/taiga-back 6.10: docker/entrypoint.sh, async_entrypoint.sh, config.py"]

name: Zammad
images: [zammad/zammad, zammad/zammad-docker-compose]
address: {url: [DATABASE_URL], host: [POSTGRESQL_HOST], port: [POSTGRESQL_PORT], database: [POSTGRESQL_DB], user: [POSTGRESQL_USER]}
size: {read: ["url:pool"], default: 50}
assumed: this container fills Zammad's pool, which POSTGRESQL_OPTIONS leaves at 50
roles:
  - when: {command: '\bpuma\b|railsserver'}
    processes: {read: [--workers, -w, WEB_CONCURRENCY, ZAMMAD_WEB_CONCURRENCY], default: 1, zero: 1}
    threads: {read: [MAX_THREADS], default: 30}
  - {when: {command: 'nginx|backup'}, kind: none}
  - {when: {command: '\binit\b'}, kind: migration}
evidence:
  - "zammad/zammad: config/puma.rb, bin/docker-entrypoint"
  - "zammad/zammad-helm, not rendered: values.yaml, templates"

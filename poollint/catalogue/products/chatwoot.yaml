name: Chatwoot
images: [chatwoot/chatwoot]
address:
  url: [DATABASE_URL]
  host: [POSTGRES_HOST]
  port: [POSTGRES_PORT]
  database: [POSTGRES_DATABASE, =chatwoot_production]
  user: [POSTGRES_USERNAME, =chatwoot_prod]
size: {read: ["url:pool", RAILS_MAX_THREADS], default: 5}
acquire_timeout: {default: 5s}
assumed: this container fills Chatwoot's pool
roles:
  - when: {command: '\bpuma\b|\brails s'}
    assumed: ""
    processes: {read: [--workers, -w, WEB_CONCURRENCY], default: 1, zero: 1}
    threads: {read: [RAILS_MAX_THREADS], default: 5}
  - when: {command: '\bsidekiq\b'}
    assumed: ""
    size: {read: ["url:pool", SIDEKIQ_CONCURRENCY], default: 10}
    threads: {read: [--concurrency, -c, SIDEKIQ_CONCURRENCY], default: 10}
  - {when: {command: '\bdb:'}, kind: migration}
evidence: ["chatwoot/chatwoot: config/database.yml, config/puma.rb, config/sidekiq.yml", "chart: chatwoot/charts"]

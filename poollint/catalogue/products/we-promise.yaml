name: Sure
images: [we-promise/sure]
address: {url: [DATABASE_URL], host: [DB_HOST], database: [POSTGRES_DB, =sure_production]}
size: {read: ["url:pool", RAILS_MAX_THREADS], default: 3}
processes: {read: [WEB_CONCURRENCY], default: 1, zero: 1}
assumed: this container fills Sure's pool
roles:
  - {when: {command: sidekiq}, processes: {default: 1}}
evidence: ["we-promise/sure: config/database.yml, config/puma.rb, config/sidekiq.yml"]

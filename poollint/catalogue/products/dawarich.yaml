name: Dawarich
images: [freikin/dawarich]
address: {url: [DATABASE_URL], host: [DATABASE_HOST], port: [DATABASE_PORT], database: [DATABASE_NAME], user: [DATABASE_USERNAME]}
size: {read: ["url:pool", RAILS_MAX_THREADS], default: 10}
assumed: this container fills Dawarich's pool
roles:
  - {when: {command: 'rails s|puma'}, processes: {read: [WEB_CONCURRENCY], default: 2, zero: 1}, threads: {read: [RAILS_MAX_THREADS], default: 5}}
  - {when: {command: sidekiq}, threads: {read: [BACKGROUND_PROCESSING_CONCURRENCY], default: 10}}
evidence: ["Freika/dawarich: config/database.yml, config/puma.rb, config/sidekiq.yml"]

- image: chatwoot/chatwoot:v4.1.0
  command: [bundle, exec, rails, s]
  env: &db {POSTGRES_HOST: pg, POSTGRES_DATABASE: chats, RAILS_MAX_THREADS: 4}
  pools: [pg/chats 4]
- {image: "chatwoot/chatwoot:v4.1.0", command: [bundle, exec, sidekiq], env: *db, pools: [pg/chats 10]}
- {image: "chatwoot/chatwoot:v4.1.0", command: [bundle, exec, sidekiq], env: {<<: *db, SIDEKIQ_CONCURRENCY: 30}, pools: [pg/chats 30]}

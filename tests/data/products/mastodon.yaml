- image: ghcr.io/mastodon/mastodon:v4.4.1
  command: [bundle, exec, puma, -C, config/puma.rb]
  env: &db {DB_HOST: pg, DB_NAME: toots}
  pools: [pg/toots 10]
- {image: "mastodon/mastodon:v4.4.1", command: [bundle, exec, sidekiq, -c, "25"], env: *db, pools: [pg/toots 25]}
- {image: "mastodon/mastodon:v4.4.1", command: [bundle, exec, sidekiq, -c, "25"], env: {<<: *db, DB_POOL: 8}, pools: [pg/toots 8]}
- {image: "mastodon/mastodon-streaming:v4.4.1", env: *db, pools: [pg/toots 10]}
- {image: "mastodon/mastodon:v4.4.1", command: [bundle, exec, sidekiq], env: {<<: *db, SIDEKIQ_CONCURRENCY: 20}, pools: [pg/toots 20]}
- {image: "mastodon/mastodon:v4.1.9", command: [node, ./streaming], env: {<<: *db, STREAMING_CLUSTER_NUM: 3}, pools: [pg/toots 30]}

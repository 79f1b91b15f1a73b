name: Mastodon
images: [mastodon/mastodon*, tootsuite/mastodon*, glitch-soc/mastodon*, bitnami*/mastodon]
address:
  url: [DATABASE_URL]
  host: [DB_HOST]
  port: [DB_PORT]
  database: [DB_NAME, =mastodon_production]
  user: [DB_USER, =mastodon]
size: {read: ["url:pool", DB_POOL, MAX_THREADS], default: 5}
acquire_timeout: {default: 5s}
statements:
  unless:
    PREPARED_STATEMENTS: ["false"]
assumed: this container fills Mastodon's pool
roles:
  - when: {command: '\bpuma\b|\brails s'}
    assumed: ""
    processes: {read: [--workers, -w, WEB_CONCURRENCY], default: 2, zero: 1}
    threads: {read: [MAX_THREADS], default: 5}
  - when: {command: '\bsidekiq\b'}
    assumed: ""
    size: {read: ["url:pool", DB_POOL, --concurrency, -c, SIDEKIQ_CONCURRENCY], default: 5}
    threads: {read: [--concurrency, -c, SIDEKIQ_CONCURRENCY]}
  - when: {command: '\bsidekiq\b'}
    before: "4.2"
    size: {read: ["url:pool", DB_POOL, MAX_THREADS], default: 5, assumed: "its pool does not follow Sidekiq's threads"}
  - &streaming
    when: {command: streaming}
    assumed: ""
    size: {read: [DB_POOL], default: 10}
    acquire_timeout: {default: 15s}
    statements: {unless: {}}
  - {<<: *streaming, when: {image: streaming}}
  - when: {command: streaming}
    before: "4.2"
    processes: {read: [STREAMING_CLUSTER_NUM], assumed: "the process count follows the node's CPUs"}
  - {when: {command: 'assets:precompile'}, kind: none}
  - {when: {command: 'tootctl|\brake\b'}, kind: migration}
also:
  - name: replica
    when: {REPLICA_DB_HOST: ".", command: 'puma|sidekiq'}
    address: {url: [REPLICA_DATABASE_URL], host: [REPLICA_DB_HOST], port: [REPLICA_DB_PORT, DB_PORT]}
    assumed: reads from the replica fill a second pool
evidence:
  - "mastodon/mastodon: config/database.yml, config/puma.rb, config/sidekiq.yml, streaming/index.js, streaming/database.js"
  - "chart: mastodon/chart"

name: GitLab
images: ["gitlab-webservice-?e", "gitlab-sidekiq-?e"]
files: [/srv/gitlab/config/database.yml, /var/opt/gitlab/templates/database.yml.erb]
unread: ["file:production.main.pool", "file:production.main.load_balancing.hosts.0"]
address:
  host: ["file:production.main.host", "file:production.host"]
  port: ["file:production.main.port", "file:production.port"]
  database: ["file:production.main.database", "file:production.database"]
  user: ["file:production.main.username", "file:production.username"]
size: {read: [PUMA_THREADS_MAX], default: 4, assumed: Puma runs the chart's 4 threads}
overflow: {read: [DB_POOL_HEADROOM], default: 10}
processes: {read: [WORKER_PROCESSES], default: 2, assumed: Puma runs the chart's 2 workers}
assumed: GitLab's background threads use all of DB_POOL_HEADROOM
roles:
  - when: {image: sidekiq}
    size: {read: [SIDEKIQ_CONCURRENCY], default: 20, assumed: Sidekiq runs the chart's 20 threads}
    processes: {default: 1}
  - {when: {command: wait-for-deps}, kind: migration}
also:
  - name: ci
    when: {"file:production.ci.host": "."}
    address:
      host: ["file:production.ci.host"]
      port: ["file:production.ci.port"]
      database: ["file:production.ci.database"]
      user: ["file:production.ci.username"]
evidence:
  - "gitlabhq/gitlabhq: lib/gitlab/database.rb"
  - "a copy of its chart's templates, not rendered: _database.yml.tpl, sidekiq/templates/deployment.yaml"

- image: registry.gitlab.com/gitlab-org/build/cng/gitlab-webservice-ee:v18.0.1
  env: {WORKER_PROCESSES: 3, PUMA_THREADS_MAX: 4}
  files: &files
    /var/opt/gitlab/templates/database.yml.erb: |
      production:
        main:
          host: "pg"
          database: lab
          password: <%= File.read("/etc/password").strip.to_json %>
        ci: {host: pg-ci, database: ci}
  pools: [pg/lab 42~, pg-ci/ci 42~]
- {image: cng/gitlab-sidekiq-ce, env: {SIDEKIQ_CONCURRENCY: 15}, files: *files, pools: [pg/lab 25~, pg-ci/ci 25~]}

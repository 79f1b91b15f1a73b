# It raises its pool to fit its threads, so the threads are what counts.
name: OpenProject
images: [openproject/openproject, openproject/community]
address: {url: [DATABASE_URL]}
size:
  read: [RAILS_MAX_THREADS, OPENPROJECT_WEB_MAX__THREADS, OPENPROJECT_WEB__MAX__THREADS]
  default: 16
  assumed: this release of OpenProject has 16 threads, which its newest code cuts to 5
processes: {read: [OPENPROJECT_WEB_WORKERS], default: 2, zero: 1}
assumed: each of OpenProject's threads holds one connection
roles:
  - when: {command: 'prod/worker|good_job'}
    size: {read: [OPENPROJECT_GOOD__JOB__MAX__THREADS, OPENPROJECT_GOOD_JOB_MAX_THREADS], default: 20}
    processes: {default: 1}
  - {when: {command: prod/cron}, size: {default: 1}, processes: {default: 1}}
  - {when: {command: 'prod/(?:seeder|wait-for-db)'}, kind: migration}
evidence:
  - "opf/openproject: config/initializers/database_pool_size.rb, config/constants/settings/definition.rb, pull request 23261"
  - "opf/helm-charts, not rendered: charts/openproject/templates"

name: Discourse
images: [bitnami*/discourse, discourse/discourse]
address:
  host: [DISCOURSE_DB_HOST]
  port: [DISCOURSE_DB_PORT]
  database: [DISCOURSE_DB_NAME, =discourse]
  user: [DISCOURSE_DB_USERNAME]
size: {read: [DISCOURSE_DB_POOL], default: 8}
processes: {read: [UNICORN_WORKERS], assumed: its web server decides how many processes it runs}
assumed: each of Discourse's processes fills one pool
roles:
  - {when: {command: sidekiq}, processes: {default: 1}}
evidence: ["discourse/discourse: config/discourse_defaults.conf, config/unicorn.conf.rb"]

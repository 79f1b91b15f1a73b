name: Airbyte
images: [airbyte/server, airbyte/cron, airbyte/workload-api-server]
address: {url: [DATABASE_URL], user: [DATABASE_USER]}
size: {read: [CONFIG_DB_MAX_POOL_SIZE], default: 20, before: {"2.1": 10}}
assumed: this release has the pools of the releases that were checked
roles:
  - {when: {image: cron$}, size: {default: 5}}
also:
  - {name: jobs, when: {image: cron$}}
  - {name: jobs, since: "2", when: {image: /server$}}
  - {name: local-secrets, since: "0.51", when: {image: '/(?:server|cron)$'}, size: {default: 20}}
evidence: ["airbytehq/airbyte-platform 0.41 to 2.0, and its main branch: each service's application.yml"]

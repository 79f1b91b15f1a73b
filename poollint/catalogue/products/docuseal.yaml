name: DocuSeal
images: [docuseal/docuseal]
unread: [WEB_CONCURRENCY_AUTO]
address: {url: [DATABASE_URL], engine: [=sqlite], host: [DATABASE_HOST], database: [DATABASE_NAME]}
size: {read: [RAILS_MAX_THREADS], default: 15}
overflow: {read: [SIDEKIQ_THREADS], default: 5}
processes: {read: [WEB_CONCURRENCY], default: 1, zero: 1}
assumed: Puma and the Sidekiq inside it fill DocuSeal's pool
evidence: ["docusealco/docuseal: config/database.yml, config/puma.rb"]

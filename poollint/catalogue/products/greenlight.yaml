name: Greenlight
images: [bigbluebutton/greenlight]
address: {url: [DATABASE_URL]}
size: {read: ["url:pool", RAILS_MAX_THREADS], default: 3, before: {"3.5": 5}}
processes: {read: [WEB_CONCURRENCY], default: 1, zero: 1}
assumed: Puma's threads fill Greenlight's pool
evidence: ["bigbluebutton/greenlight 3.4 and later: config/database.yml, config/puma.rb, bin/start"]

# Its pool is a fifth larger than its threads, so the threads are what counts.
name: Conjur
images: [cyberark/conjur]
address: {url: [DATABASE_URL]}
size: {read: [RAILS_MAX_THREADS], default: 5}
processes: {read: [WEB_CONCURRENCY], default: 2, zero: 1}
assumed: each of Conjur's threads holds one connection
evidence: ["cyberark/conjur 1.24: config/puma.rb, config/initializers/sequel.rb"]

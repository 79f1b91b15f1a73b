name: Windmill
images: [windmill-labs/windmill, windmill-labs/windmill-ee*, windmill-labs/windmill-full, windmill-labs/windmill-slim]
address: {url: [DATABASE_URL]}
size: {read: [DATABASE_CONNECTIONS], default: 50}
max_lifetime: {default: 30m}
roles:
  - when: {MODE: "^(?:worker|indexer|agent)$"}
    size: {read: [DATABASE_CONNECTIONS], default: 5, assumed: "this release of Windmill gives a worker 5"}
  # One more for each worker after the first.
  - when: {MODE: "^worker$", NUM_WORKERS: '\d', DATABASE_CONNECTIONS: "^$"}
    size: {default: 4, assumed: "this release of Windmill gives a worker 5"}
    overflow: {read: [NUM_WORKERS]}
  - {when: {MODE: "^agent$", DATABASE_URL: "^$"}, kind: none}
evidence: ["windmill-labs/windmill: DEFAULT_MAX_CONNECTIONS_SERVER and connect_db, in backend"]

name: Ory Polis
images: [boxyhq/jackson]
when: {DB_ENGINE: "^(?:sql)?$"}
address: {url: [DB_URL, DATABASE_URL]}
size: {default: 10}
assumed: Polis has one pool, at its driver's default
evidence: ["ory/polis 26.2: lib/env.ts, npm/src/db/sql/sql.ts"]

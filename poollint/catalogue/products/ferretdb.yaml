name: FerretDB
images: [ferretdb/ferretdb]
address: {url: [--postgresql-url, FERRETDB_POSTGRESQL_URL]}
size: {read: ["url:pool_max_conns"], default: 50}
roles:
  - {before: "2", no_more: all of FerretDB's clients log in as one user}
  - {when: {FERRETDB_HANDLER: sqlite}, kind: none}
evidence: ["FerretDB/FerretDB 1.10, 1.24 and 2.7: the defaults that it adds to the URL; cmd/ferretdb/main.go"]

name: Argilla
images: [argilla/argilla-server]
since: "2"
address: {url: [ARGILLA_DATABASE_URL], engine: [=sqlite]}
size: {read: [ARGILLA_DATABASE_POSTGRESQL_POOL_SIZE], default: 15}
overflow: {read: [ARGILLA_DATABASE_POSTGRESQL_MAX_OVERFLOW], default: 10, negative: unlimited}
assumed: this container of Argilla fills one pool
evidence: ["argilla-io/argilla 2: the reference for its server's configuration, and the tests of its settings"]

name: Pocket ID
images: [pocket-id/pocket-id]
address: {url: [DB_CONNECTION_STRING], engine: [=sqlite]}
size: {read: ["url:pool_max_conns"], assumed: "its default size follows the node's CPUs"}
roles:
  - {before: "2.13", size: {default: unlimited, assumed: "nothing else limits Pocket ID's concurrent queries"}}
evidence: ["pocket-id/pocket-id 2.0 and 2.14: backend/internal/bootstrap/db_bootstrap.go"]

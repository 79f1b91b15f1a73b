name: Graph Node
images: [graphprotocol/graph-node]
unread: [GRAPH_NODE_CONFIG, --config]
address: {url: [--postgres-url], host: [postgres_host], port: [postgres_port], database: [postgres_db], user: [postgres_user]}
size: {read: [STORE_CONNECTION_POOL_SIZE], default: 10}
no_more: Graph Node opens nothing outside its store's pool
evidence: ["graphprotocol/graph-node 0.44: node/src/opt.rs, docker/start"]

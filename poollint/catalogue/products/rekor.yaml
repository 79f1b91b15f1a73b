name: Rekor
images: [rekor-server]
when: {--search_index.storage_provider: mysql}
address: {url: [--search_index.mysql.dsn]}
unread: [--search_index.mysql.read.max_open_connections, --search_index.mysql.write.max_open_connections, --config]
size:
  read: [--search_index.mysql.max_open_connections]
  default: unlimited
  zero: default
  assumed: nothing else limits Rekor's concurrent queries
evidence: ["sigstore/rekor 1.3 and 1.5: cmd/rekor-server/app/root.go, pkg/indexstorage"]

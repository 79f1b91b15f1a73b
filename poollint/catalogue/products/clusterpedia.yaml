name: Clusterpedia
images: [clusterpedia/apiserver, clusterpedia/clustersynchro-manager]
files: [--storage-config]
address:
  url: [DB_DSN, "file:dsn"]
  engine: [DB_TYPE, "file:type"]
  host: [DB_HOST, "file:host"]
  port: ["file:port"]
  database: ["file:database"]
  user: ["file:user"]
size: {read: ["file:connPool.maxOpenConns"], default: 40, before: {"0.5": 100}, zero: default}
evidence: ["clusterpedia-io/clusterpedia 0.9: pkg/storage/internalstorage/config.go, register.go"]

name: Archivista
images: [in-toto/archivista]
address: {url: [ARCHIVISTA_SQL_STORE_CONNECTION_STRING]}
size:
  read: [ARCHIVISTA_SQL_STORE_MAX_OPEN_CONNECTIONS]
  default: 100
  zero: unlimited
  assumed: this release of Archivista has the default of 100
evidence: ["in-toto/archivista 0.11: pkg/config/config.go, pkg/metadatastorage/sqlstore/client.go"]

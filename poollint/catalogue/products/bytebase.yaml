name: Bytebase
images: [bytebase/bytebase]
address: {url: [PG_URL], engine: [=embedded]}
size: {default: 50}
assumed: the server has 50 slots, since Bytebase lowers its pool to the server's limit
evidence: ["bytebase/bytebase: backend/store/db_connection.go"]

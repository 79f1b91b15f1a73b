name: Flagr
images: [openflagr/flagr]
address: {url: [FLAGR_DB_DBCONNECTIONSTR], engine: [FLAGR_DB_DBDRIVER, =sqlite3]}
# It never limits database/sql.
kind: unpooled
evidence: ["openflagr/flagr 1.2: pkg/config/env.go, pkg/entity"]

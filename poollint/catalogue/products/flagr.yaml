name: Flagr
images: [openflagr/flagr]
address: {url: [FLAGR_DB_DBCONNECTIONSTR], engine: [FLAGR_DB_DBDRIVER, =sqlite3]}
size: {default: unlimited, assumed: "nothing else limits Flagr's concurrent queries"}
evidence: ["openflagr/flagr 1.2: pkg/config/env.go, pkg/entity"]

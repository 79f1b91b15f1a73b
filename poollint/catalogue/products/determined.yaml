name: Determined
images: [determined-master]
files: [/etc/determined/master.yaml]
address: {engine: [=postgresql], host: [DET_DB_HOST, "file:db.host"], port: [DET_DB_PORT, "file:db.port"], database: [DET_DB_NAME, "file:db.name"]}
size: {default: 48}
assumed: Determined fills its pool
evidence: ["determined-ai/determined: master/internal/db/setup.go", "chart: determined-ai/determined"]

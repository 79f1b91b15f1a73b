name: Seerr
images: [seerr-team/seerr, fallenbagel/jellyseerr]
address: {engine: [DB_TYPE, =sqlite], host: [DB_HOST], port: [DB_PORT], database: [DB_NAME], user: [DB_USER]}
size: {default: 10, assumed: "Seerr leaves node-postgres's default"}
evidence: ["seerr-team/seerr 3: server/datasource.ts"]

name: FROST-Server
images: [fraunhoferiosb/frost-server, fraunhoferiosb/frost-server-http, fraunhoferiosb/frost-server-mqtt]
address: {url: [persistence_db_url], user: [persistence_db_username]}
size: {read: [persistence_db_conn_max], default: 8, negative: unlimited, assumed: "FROST leaves DBCP's default"}
no_more: FROST has no second pool for its users
evidence: ["FraunhoferIOSB/FROST-Server 2.4: ConnectionUtils.java, docs/settings, helm/frost-server"]

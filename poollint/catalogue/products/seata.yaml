name: Seata
images: [seataio/seata-server, apache/seata-server]
files: [/*/application.yml]
when: {"file:seata.store.mode": db}
address: {url: ["file:seata.store.db.url"], user: ["file:seata.store.db.user"]}
size: {read: ["file:seata.store.db.max-conn"], default: 100, before: {1.6.1: 20}}
assumed: no configuration centre overrides Seata's file
evidence: ["apache/incubator-seata 2.2 and its history: DefaultValues.java, application.example.yml"]

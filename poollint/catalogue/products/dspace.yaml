name: DSpace
images: [dspace/dspace]
files: [/dspace/config/local.cfg]
address: {url: [db__P__url, "file:db.url"], user: [db__P__username, "file:db.username"]}
size: {read: [db__P__maxconnections, "file:db.maxconnections"], default: 30}
assumed: DSpace runs as one web application, with its own pool
evidence: ["DSpace/DSpace 10: dspace/config/dspace.cfg, spring/api/core-hibernate.xml, docker-compose.yml"]

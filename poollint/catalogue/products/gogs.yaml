name: Gogs
images: [gogs/gogs]
files: [/data/gogs/conf/app.ini]
when: {"file:database.HOST": .}
address:
  engine: ["file:database.TYPE"]
  host: ["file:database.HOST"]
  database: ["file:database.NAME", =gogs]
  user: ["file:database.USER"]
size: {read: ["file:database.MAX_OPEN_CONNS"], default: 30, zero: unlimited}
assumed: this release of Gogs fills a pool for each of its two ORMs
also: [{name: second ORM}]
evidence: ["gogs/gogs 0.14: conf/app.ini, internal/database/database.go and models.go"]

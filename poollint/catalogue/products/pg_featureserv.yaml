name: pg_featureserv
images: [pg_featureserv]
files: [--config, /config/pg_featureserv.toml, /etc/pg_featureserv.toml]
address: {url: [DATABASE_URL, "file:Database.DbConnection"]}
size: {read: [PGFS_DATABASE_DBPOOLMAXCONNS, "file:Database.DbPoolMaxConns"], default: 4}
evidence: ["CrunchyData/pg_featureserv 1.3: internal/conf/config.go"]

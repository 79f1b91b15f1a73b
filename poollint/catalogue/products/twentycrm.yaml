name: Twenty
images: [twentycrm/twenty]
address: {url: [PG_DATABASE_URL]}
size: {read: [PG_POOL_MAX_CONNECTIONS], default: 10}
assumed: this release of Twenty has one pool for its core and one for all workspaces
also: [{name: workspaces}]
evidence: ["twentyhq/twenty: core.datasource.ts, its configuration's variables, and its workspaces' data source"]

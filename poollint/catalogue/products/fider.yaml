name: Fider
images: [getfider/fider]
address: {url: [DATABASE_URL]}
size: {read: [DATABASE_MAX_OPEN_CONNS], default: 4, zero: unlimited}
evidence: ["getfider/fider: app/pkg/env/env.go, app/pkg/dbx/dbx.go"]

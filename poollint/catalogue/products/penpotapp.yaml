name: Penpot
images: [penpotapp/backend]
address: {url: [PENPOT_DATABASE_URI], user: [PENPOT_DATABASE_USERNAME]}
size: {read: [PENPOT_DATABASE_MAX_POOL_SIZE], default: 60}
evidence: ["penpot/penpot: backend/src/app/main.clj, db.clj", "chart: penpot/penpot-helm"]

name: Planka
images: [plankanban/planka]
address: {url: [DATABASE_URL]}
size: {default: 10, assumed: "Planka's adapter leaves node-postgres's default"}
evidence: ["plankanban/planka 2.1: server/config/datastores.js"]

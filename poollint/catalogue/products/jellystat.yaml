name: Jellystat
images: [cyfershepard/jellystat]
address: {engine: [=postgresql], host: [POSTGRES_IP], port: [POSTGRES_PORT], database: [POSTGRES_DB, =jfstat], user: [POSTGRES_USER]}
size: {default: 20}
no_more: Jellystat's backups and tasks, which have their own pools, are not running
evidence: ["CyferShepard/Jellystat: backend/db.js, backend/classes/task-manager.js"]

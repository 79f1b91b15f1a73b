name: Hoppscotch
images: [hoppscotch/hoppscotch, hoppscotch/hoppscotch-backend]
address: {url: [DATABASE_URL]}
size: {read: ["url:connection_limit"], default: 20}
no_more: Hoppscotch's second client, for its own settings, is not connected
roles:
  - {before: 2025.11.1, size: {read: ["url:connection_limit"], assumed: "its default size follows the node's CPUs"}}
evidence: ["hoppscotch/hoppscotch 2026.6 and its history: hoppscotch-backend/src/prisma/prisma.service.ts"]

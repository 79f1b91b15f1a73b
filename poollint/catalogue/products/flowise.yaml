name: Flowise
images: [flowiseai/flowise, flowiseai/flowise-worker]
address:
  engine: [DATABASE_TYPE, =sqlite]
  host: [DATABASE_HOST]
  port: [DATABASE_PORT]
  database: [DATABASE_NAME]
  user: [DATABASE_USER]
size: {default: 10}
assumed: Flowise has one pool, at its driver's default, and none for sessions or flows
evidence: ["FlowiseAI/Flowise 3.1: packages/server/src/DataSource.ts"]

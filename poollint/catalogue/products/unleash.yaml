name: Unleash
images: [unleashorg/unleash-server]
address:
  url: [DATABASE_URL]
  host: [DATABASE_HOST]
  port: [DATABASE_PORT]
  database: [DATABASE_NAME, =unleash]
  user: [DATABASE_USERNAME]
size: {read: [DATABASE_POOL_MAX], default: 4}
evidence: ["Unleash/unleash 8.1: src/lib/create-config.ts", "chart: Unleash/helm-charts"]

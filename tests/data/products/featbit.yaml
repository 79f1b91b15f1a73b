- image: featbit/featbit-data-analytics-server
  env: {DB_PROVIDER: Postgres, POSTGRES_HOST: pg, Postgres__ConnectionString: "Host=pg;Username=u;Database=featbit"}
  pools: [pg/featbit 28~]
- {image: featbit/featbit-data-analytics-server, env: {DB_PROVIDER: ClickHouse, POSTGRES_HOST: pg}, pools: []}

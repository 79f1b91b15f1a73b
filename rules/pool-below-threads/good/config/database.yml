production:
  adapter: postgresql
  pool: 10

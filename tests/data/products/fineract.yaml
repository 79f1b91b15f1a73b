- image: apache/fineract
  env: {FINERACT_HIKARI_JDBC_URL: &url "jdbc:mariadb://my:3306/tenants"}
  pools: [my/tenants 10+, my/tenants 40~]
- image: apache/fineract
  env: {FINERACT_HIKARI_JDBC_URL: *url, FINERACT_DEFAULT_TENANTDB_HOSTNAME: books, FINERACT_CONFIG_MAX_POOL_SIZE: 15}
  pools: [my/tenants 10+, books/fineract_default 15~]

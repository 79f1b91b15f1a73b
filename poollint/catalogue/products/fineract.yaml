name: Fineract
images: [apache/fineract]
address: {url: [FINERACT_HIKARI_JDBC_URL], user: [FINERACT_HIKARI_USERNAME]}
size: {read: [FINERACT_HIKARI_MAXIMUM_POOL_SIZE], default: 10}
no_more: Fineract serves one tenant
also:
  - &tenant
    name: tenant
    when: {FINERACT_DEFAULT_TENANTDB_HOSTNAME: "^$"}
    size: {read: [FINERACT_CONFIG_MAX_POOL_SIZE], default: 40, negative: "40", assumed: "its tenant's row leaves pool_max_active at 40"}
    assumed: its tenant's database is on this server
  - <<: *tenant
    when: {FINERACT_DEFAULT_TENANTDB_HOSTNAME: "."}
    address:
      url: ["="]  # none, so that the host is used
      engine: [FINERACT_HIKARI_DRIVER_SOURCE_CLASS_NAME, FINERACT_HIKARI_JDBC_URL]
      host: [FINERACT_DEFAULT_TENANTDB_HOSTNAME]
      port: [FINERACT_DEFAULT_TENANTDB_PORT]
      database: [FINERACT_DEFAULT_TENANTDB_NAME, =fineract_default]
      user: [FINERACT_DEFAULT_TENANTDB_UID]
evidence: ["apache/fineract 1.10: fineract-provider's application.properties, DataSourcePerTenantServiceFactory.java"]

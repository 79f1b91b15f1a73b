name: Fineract
images: [apache/fineract]
address: {url: [FINERACT_HIKARI_JDBC_URL], user: [FINERACT_HIKARI_USERNAME]}
size: {read: [FINERACT_HIKARI_MAXIMUM_POOL_SIZE], default: 10}
no_more: the pool that Fineract has for each tenant is on another server
evidence: ["apache/fineract 1.10: fineract-provider's application.properties"]

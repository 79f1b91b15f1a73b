name: Kill Bill
images: [killbill/killbill]
address: {url: [KILLBILL_DAO_URL, KB_org_killbill_dao_url], engine: [=h2], user: [KILLBILL_DAO_USER, KB_org_killbill_dao_user]}
size: {read: [KILLBILL_DAO_MAX_ACTIVE, KB_org_killbill_dao_maxActive], default: 100}
assumed: Kill Bill fills its main pool and that of its plugins, and no other
also:
  - name: plugins
    address: {url: [KILLBILL_OSGI_DAO_URL, KILLBILL_DAO_URL, KB_org_killbill_billing_osgi_dao_url]}
    size: {read: [KILLBILL_OSGI_DAO_MAX_ACTIVE, KILLBILL_DAO_MAX_ACTIVE, KB_org_killbill_billing_osgi_dao_maxActive], default: 100}
evidence: ["killbill/killbill-cloud: setenv2.sh", "killbill/killbill-commons: DaoConfig.java", "killbill/killbill-platform: OSGIDataSourceConfig.java"]

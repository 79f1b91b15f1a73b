# Its third pool, for the administrator, serves only the installer.
name: OpenNMS
images: [opennms/horizon, opennms/meridian]
address: {engine: [=postgresql], host: [POSTGRES_HOST], port: [POSTGRES_PORT], database: [OPENNMS_DBNAME, =opennms], user: [OPENNMS_DBUSER]}
size: {read: [OPENNMS_DATABASE_CONNECTION_MAXPOOL], default: 50}
assumed: OpenNMS fills its pools, and opennms-datasources.xml is as the image writes it
also:
  - {name: monitor, address: {database: [=postgres], user: [POSTGRES_USER]}, size: {default: 10}}
evidence: ["OpenNMS/opennms: opennms-datasources.xml.tmpl, HikariCPConnectionFactory.java", "chart: OpenNMS/helm-charts"]

name: ReportPortal
images: [reportportal/service-api, reportportal/service-authorization, reportportal/service-jobs]
since: "5"
address:
  url: [RP_DATASOURCE_JDBCURL, RP_DB_URL]
  host: [RP_DB_HOST, =postgres]
  port: [RP_DB_PORT]
  database: [RP_DB_NAME, =reportportal]
  user: [RP_DB_USER]
size: {read: &size [-Drp.datasource.maximumPoolSize, RP_DATASOURCE_MAXIMUMPOOLSIZE], default: 27}
roles:
  - {when: {image: service-jobs}, size: {read: *size, default: 12}}
evidence:
  - "reportportal/service-api and service-authorization 5.0 to 5.15: application.properties, DataSourceConfig.java"
  - "reportportal/service-jobs 5.4 to 5.14: application.yml, DataSourceConfig.java"

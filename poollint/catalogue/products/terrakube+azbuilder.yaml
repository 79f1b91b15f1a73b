name: Terrakube
images: [azbuilder/api-server]
since: "2.31"
address:
  engine: [ApiDataSourceType]
  host: [DatasourceHostname]
  port: [DatasourcePort]
  database: [DatasourceDatabase]
  user: [DatasourceUser]
size: {read: [DatasourcePoolSize], default: 10}
evidence: ["terrakube-io/terrakube 2.33 and its history: the API's application.properties, DataSourceAutoConfiguration.java"]

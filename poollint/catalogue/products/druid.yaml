name: Druid
images: [apache/druid]
files: [/*/common.runtime.properties]
address:
  url: [druid_metadata_storage_connector_connectURI, "file:druid.metadata.storage.connector.connectURI"]
  engine: [druid_metadata_storage_type, "file:druid.metadata.storage.type", =derby]
  user: [druid_metadata_storage_connector_user, "file:druid.metadata.storage.connector.user"]
size:
  read: [druid_metadata_storage_connector_dbcp_maxTotal, "file:druid.metadata.storage.connector.dbcp.maxTotal"]
  default: 8
  negative: unlimited
assumed: this service of Druid fills one pool of DBCP
roles:
  - {when: {command: '\b(?:broker|historical|router)\b'}, kind: none}
evidence: ["apache/druid: docs/design/metadata-storage.md", "apache/commons-pool: GenericObjectPoolConfig.java"]

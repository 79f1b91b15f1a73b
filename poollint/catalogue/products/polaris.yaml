name: Apache Polaris
images: [apache/polaris]
files: [/deployments/config/application.properties]
address: {url: ["property:quarkus.datasource.jdbc.url"], engine: [=memory], user: ["property:quarkus.datasource.username"]}
size:
  read: ["property:quarkus.datasource.jdbc.max-size"]
  default: 50
  before: {"1.4": 20}
  assumed: Polaris has the default of its release of Quarkus
roles:
  - {when: {"property:polaris.persistence.type": '^(?!relational-jdbc)\w'}, kind: none}
evidence: ["apache/polaris 1.2 to 1.7: application.properties, gradle/libs.versions.toml", "chart: apache/polaris"]

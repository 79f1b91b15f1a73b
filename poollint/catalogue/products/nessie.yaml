name: Nessie
images: [projectnessie/nessie]
files: [/deployments/config/application.properties]
address:
  url:
    - "property:quarkus.datasource.postgresql.jdbc.url"
    - "property:quarkus.datasource.mariadb.jdbc.url"
    - "property:quarkus.datasource.mysql.jdbc.url"
    - "property:quarkus.datasource.jdbc.url"
  engine: [=memory]
size:
  read:
    - "property:quarkus.datasource.postgresql.jdbc.max-size"
    - "property:quarkus.datasource.mariadb.jdbc.max-size"
    - "property:quarkus.datasource.mysql.jdbc.max-size"
    - "property:quarkus.datasource.jdbc.max-size"
  default: 50
  before: {"0.106": 20}
  assumed: Nessie has the default of its release of Quarkus
roles:
  - {when: {"property:nessie.version.store.type": '^(?!jdbc)\w'}, kind: none}
evidence: ["projectnessie/nessie 0.108: application.properties, gradle/libs.versions.toml", "chart: projectnessie/nessie"]

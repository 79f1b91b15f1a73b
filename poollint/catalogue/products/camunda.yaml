name: Camunda 7
images: [camunda/camunda-bpm-platform]
when: {tag: '^(?!run)', SKIP_DB_CONFIG: ^$}
address: {url: [DB_URL], engine: [=h2], user: [DB_USERNAME]}
size: {read: [DB_CONN_MAXACTIVE], default: 20}
roles:
  - {when: {tag: '^(?!wildfly)'}, assumed: "Tomcat's pool takes its limit from DB_CONN_MAXACTIVE"}
evidence: ["camunda/docker-camunda-bpm-platform: Dockerfile, camunda-tomcat.sh, camunda-wildfly.sh"]
---
name: Camunda Run
images: [camunda/camunda-bpm-platform]
when: {SKIP_DB_CONFIG: ^$}
files: [/camunda/configuration/production.yml, /camunda/configuration/default.yml, /*/production.yml]
address:
  url: [SPRING_DATASOURCE_URL, DB_URL, "property:spring.datasource.url"]
  engine: [DB_DRIVER, =h2]
  user: [SPRING_DATASOURCE_USERNAME, DB_USERNAME, "property:spring.datasource.username"]
size: {read: ["property:spring.datasource.hikari.maximum-pool-size"], default: 10}
evidence:
  - "camunda/docker-camunda-bpm-platform: camunda-run.sh"
  - "camunda/camunda-bpm-platform: distro/run/assembly/resources/run.sh and default.yml"

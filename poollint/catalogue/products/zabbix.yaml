# PHP keeps no pool: each worker connects for the request that it serves.
name: Zabbix's frontend
images: [zabbix/zabbix-web-nginx-*]
address:
  host: [DB_SERVER_HOST]
  port: [DB_SERVER_PORT]
  database: [POSTGRES_DB, =zabbix]
  user: [POSTGRES_USER]
size: {default: 1}
processes: {read: [PHP_FPM_PM_MAX_CHILDREN], default: 50}
assumed: all of PHP's workers can be busy at once, with one connection each
roles:
  - {when: {image: mysql}, address: {engine: [=mysql], database: [MYSQL_DATABASE, =zabbix], user: [MYSQL_USER]}}
evidence: ["zabbix/zabbix-docker 7.0: docker-entrypoint.sh of the web-nginx images"]

name: ONLYOFFICE Docs
images: [onlyoffice/documentserver, onlyoffice/documentserver-ee]
when: {DB_HOST: '^(?!localhost$).'}
address: {engine: [DB_TYPE], host: [DB_HOST], port: [DB_PORT], database: [DB_NAME, =onlyoffice], user: [DB_USER]}
size: {default: 10}
assumed: only ONLYOFFICE's document service connects, with its image's settings
evidence: ["ONLYOFFICE/server 9.4: Common/config/default.json", "ONLYOFFICE/Docker-DocumentServer: run-document-server.sh"]

# Django, so one connection for each thread.
name: NetBox
images: [netboxcommunity/netbox, netbox-community/netbox]
files: [/run/config/netbox/netbox.yaml]
address:
  host: ["file:DATABASES.default.HOST", "file:DATABASE.HOST", DB_HOST]
  port: ["file:DATABASES.default.PORT", "file:DATABASE.PORT", DB_PORT]
  database: ["file:DATABASES.default.NAME", "file:DATABASE.NAME", DB_NAME, =netbox]
  user: ["file:DATABASES.default.USER", "file:DATABASE.USER", DB_USER]
size: {default: 1}
processes: {read: [GRANIAN_WORKERS], default: 4}
assumed: each of NetBox's processes holds one connection
roles:
  - {when: {command: 'rqworker|housekeeping'}, processes: {default: 1}}
evidence:
  - "netbox-community/netbox-docker 3.0: configuration/configuration.py, docker/nginx-unit.json"
  - "netbox-community/netbox-chart, not rendered: templates/configmap.yaml"

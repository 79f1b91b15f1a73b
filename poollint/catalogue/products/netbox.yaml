# Django, so one connection for each thread.
name: NetBox
images: [netboxcommunity/netbox, netbox-community/netbox]
files: [/run/config/netbox/netbox.yaml]
address:
  host: ["file:DATABASES.default.HOST", "file:DATABASE.HOST", DB_HOST]
  port: ["file:DATABASES.default.PORT", "file:DATABASE.PORT", DB_PORT]
  database: ["file:DATABASES.default.NAME", "file:DATABASE.NAME", DB_NAME, =netbox]
  user: ["file:DATABASES.default.USER", "file:DATABASE.USER", DB_USER]
# Granian has a thread for every two requests that it admits.
size: {read: [GRANIAN_BLOCKING_THREADS], default: 2, before: {"4.5.2": 1}}
processes: {read: [GRANIAN_WORKERS], default: 4}
assumed: each of NetBox's threads holds one connection
roles:
  - &tuned
    since: "4.5.2"
    when: {GRANIAN_WORKERS: '^(?![45]$).'}
    size: {read: [GRANIAN_BLOCKING_THREADS], assumed: "its threads are half of GRANIAN_BACKPRESSURE, or else of its workers"}
  - {<<: *tuned, when: {GRANIAN_BACKPRESSURE: .}}
  - {when: {GRANIAN_WORKERS: '^[123]$', GRANIAN_BACKPRESSURE: ^$}, size: {read: [GRANIAN_BLOCKING_THREADS], default: 1}}
  - {when: {command: 'rqworker|housekeeping'}, size: {default: 1}, processes: {default: 1}}
evidence:
  - "netbox-community/netbox-docker 3.0: configuration/configuration.py, docker/nginx-unit.json, pull request 1561"
  - "copies of its docker/launch-netbox.sh; Granian's server, for the threads"
  - "netbox-community/netbox-chart, not rendered: templates/configmap.yaml"

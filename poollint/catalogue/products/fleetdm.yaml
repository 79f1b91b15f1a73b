name: Fleet
images: [fleetdm/fleet]
files: [--config, -c]
unread: [FLEET_MYSQL_READ_REPLICA_ADDRESS, "file:mysql_read_replica.address"]
address:
  engine: [=mysql]
  host: [--mysql_address, FLEET_MYSQL_ADDRESS, "file:mysql.address"]
  database: [--mysql_database, FLEET_MYSQL_DATABASE, "file:mysql.database"]
  user: [--mysql_username, FLEET_MYSQL_USERNAME, "file:mysql.username"]
size: {read: [--mysql_max_open_conns, FLEET_MYSQL_MAX_OPEN_CONNS, "file:mysql.max_open_conns"], default: 50, zero: unlimited}
roles:
  - {when: {command: prepare db}, kind: migration}
evidence: ["fleetdm/fleet: server/config/config.go"]

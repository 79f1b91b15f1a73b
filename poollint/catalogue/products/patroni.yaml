# max_connections is the whole cluster's, so Patroni takes it from the dcs section alone.
name: Patroni
images: ["patroni", "patroni-postgres*"]
variables: 'PATRONI_(?:SCOPE|CONFIGURATION)'
when: {command: '^$|(?:^|/)patroni(?:\.py)?(?: |$)|entrypoint'}
files: [/*patroni*.y*ml]
unread: [POSTGRESQL_MAX_CONNECTIONS]
parameters:
  - file:bootstrap.dcs.postgresql.parameters
  - PATRONI_CONFIGURATION:bootstrap.dcs.postgresql.parameters
max_connections:
  default: 100
  assumed: nothing has changed Patroni's default limit
evidence: ["patroni/patroni 4.1: patroni/config.py, patroni/postgresql/config.py"]

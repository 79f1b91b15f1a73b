name: Spilo
images: ["spilo", "spilo-*"]
when: {command: '^$|launch\.sh|runsvdir'}
address: {port: [PGPORT]}
parameters:
  - SPILO_CONFIGURATION:bootstrap.dcs.postgresql.parameters
  - PATRONI_CONFIGURATION:bootstrap.dcs.postgresql.parameters
# One for every 30 MiB of memory when the cluster was created, from 100 to 1000.
max_connections: {default: 100, assumed: Spilo had less than 3 GiB of memory when it created the cluster}
evidence: ["zalando/spilo: postgres-appliance/scripts/configure_spilo.py"]

name: ChirpStack
images: [chirpstack/chirpstack]
since: "4"
files: [--config, -c]
address: {url: ["file:postgresql.dsn"]}
size: {read: ["file:postgresql.max_open_connections"], default: 10}
also:
  - name: integration
    when: {"file:integration.postgresql.dsn": ., "file:integration.enabled": postgresql}
    address: {url: ["file:integration.postgresql.dsn"]}
    size: {read: ["file:integration.postgresql.max_open_connections"], default: 10}
evidence: ["chirpstack/chirpstack 4.19: chirpstack/src/config.rs, storage/postgres.rs"]

name: Coder
images: [coder/coder, coder/coder-preview]
files: [--config, CODER_CONFIG_PATH]
address: {url: [--postgres-url, CODER_PG_CONNECTION_URL], engine: [=built-in]}
size: {read: [--postgres-conn-max-open, CODER_PG_CONN_MAX_OPEN, "file:pgConnMaxOpen"], default: 10}
roles:
  - {when: {command: 'provisioner|wsproxy|workspace-proxy|\bagent\b'}, kind: none}
also:
  - {name: listener, size: {default: 1}}
evidence: ["coder/coder: its reference for the configuration, and pull requests 17876 and 21403"]

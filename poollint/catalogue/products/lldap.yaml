name: LLDAP
images: [lldap/lldap]
files: [--config-file, /data/lldap_config.toml]
unread: [LLDAP_DATABASE_URL_FILE]
address: {url: [LLDAP_DATABASE_URL, "file:database_url"], engine: [=sqlite]}
size: {default: 5}
evidence: ["lldap/lldap 0.6: server/src/main.rs, configuration.rs"]

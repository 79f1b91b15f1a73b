name: Gatus
images: [twin/gatus, twinproduction/gatus]
files: [GATUS_CONFIG_PATH, /config/*.yaml]
address: {url: ["file:storage.path"], engine: ["file:storage.type", =memory]}
size: {default: unlimited, assumed: "nothing else limits Gatus's concurrent queries"}
roles:
  - {when: {"file:storage.type": "sqlite|memory"}, kind: none}
evidence: ["TwiN/gatus 5.36: storage/config.go, storage/store/sql/sql.go"]

name: mautrix bridges
images: [mautrix/*]
files: [--config, -c, /data/config.yaml]
when: {"file:database.uri": .}
address: {url: ["file:database.uri"]}
size: {read: ["file:database.max_open_conns"], default: 5, assumed: "the bridge fills in its example's size"}
evidence: ["mautrix/go 0.30: bridgev2/matrix/mxmain/example-config.yaml", "mautrix/whatsapp: docker-run.sh"]

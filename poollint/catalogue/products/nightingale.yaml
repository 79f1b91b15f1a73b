name: Nightingale
images: [flashcatcloud/nightingale]
files: [N9E_CONFIGS, /app/etc/*.toml]
when: {"file:DB.DSN": .}
address: {url: ["file:DB.DSN"]}
size: {read: ["file:DB.MaxOpenConns"], zero: unlimited, assumed: its configuration gives no size}
no_more: Nightingale has no second pool for running scripts
evidence: ["ccfos/nightingale 9.1: etc/config.toml, pkg/ormx/ormx.go, cmd/center/main.go"]

name: Ory
images: [oryd/kratos, oryd/hydra, oryd/keto]
files: [--config, -c]
address: {url: [DSN, "file:dsn"]}
size: {read: &size ["url:max_conns"], zero: unlimited, default: 2, per: [GOMAXPROCS, go-cpus], assumed: &cpus "its default size follows the node's CPUs"}
max_lifetime: {read: ["url:max_conn_lifetime"], zero: unlimited}
roles:
  - {before: "25.4", size: {read: *size, zero: unlimited, default: 2, per: [GOMAXPROCS], assumed: *cpus}}
  - {when: {command: '\b(?:migrate|janitor|cleanup)\b'}, kind: migration}
evidence: ["ory/x 0.0.729: sqlcon/parse_opts.go", "ory/kratos 25.4 and 26.2: go.mod, oryx/sqlcon", "chart: ory/k8s"]

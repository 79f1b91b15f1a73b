name: Ory
images: [oryd/kratos, oryd/hydra, oryd/keto]
files: [--config, -c]
address: {url: [DSN, "file:dsn"]}
size: {read: ["url:max_conns"], zero: unlimited, assumed: "its default size follows the node's CPUs"}
max_lifetime: {read: ["url:max_conn_lifetime"], zero: unlimited}
roles:
  - {when: {command: '\b(?:migrate|janitor|cleanup)\b'}, kind: migration}
evidence: ["ory/x 0.0.729: sqlcon/parse_opts.go", "chart: ory/k8s"]

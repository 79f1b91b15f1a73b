name: Atuin
images: [atuinsh/atuin]
address: {url: [ATUIN_DB_URI]}
size: {default: 100}
evidence: ["atuinsh/atuin 18: atuin-server-postgres/src/lib.rs, k8s/atuin.yaml"]

name: Kyverno's reports server
images: [kyverno/reports-server]
address: {host: [DB_HOST], port: [DB_PORT], database: [DB_DATABASE], user: [DB_USER]}
size: {default: unlimited, assumed: "nothing else limits the reports server's concurrent queries"}
roles:
  - {when: {command: '--etcd(?:\s|$)'}, kind: none}
evidence: ["kyverno/reports-server 0.1: pkg/storage/db/new.go, pkg/app/opts/options.go"]

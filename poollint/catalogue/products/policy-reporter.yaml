name: Policy Reporter
images: [kyverno/policy-reporter]
files: [--config]
when: {"file:database.type": "postgres|mysql|mariadb"}
address:
  url: ["file:database.dsn"]
  engine: ["file:database.type"]
  host: ["file:database.host"]
  database: ["file:database.database"]
  user: ["file:database.username"]
size:
  read: ["file:database.maxOpenConnections"]
  zero: unlimited
  assumed: this release of Policy Reporter may have no setting for its size
evidence: ["kyverno/policy-reporter 3.9: pkg/config/database_factory.go, charts/policy-reporter"]

name: CrowdSec
images: [crowdsecurity/crowdsec]
files: [/etc/crowdsec*/config.yaml.local, /etc/crowdsec*/config.yaml]
address:
  engine: ["file:db_config.type", =sqlite]
  host: ["file:db_config.host"]
  port: ["file:db_config.port"]
  database: ["file:db_config.db_name"]
  user: ["file:db_config.user"]
size: {read: ["file:db_config.max_open_conns"], default: 100, zero: default}
no_more: CrowdSec's two other pools, for metrics and for expressions, are idle
roles:
  - {when: {DISABLE_LOCAL_API: "true"}, kind: none}
evidence: ["crowdsecurity/crowdsec 1.7: pkg/csconfig/database.go, cmd/crowdsec/serve.go, run_in_svc.go, docker_start.sh"]

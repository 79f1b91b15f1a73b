- image: ghcr.io/kyverno/policy-reporter
  args: [--config=/app/config.yaml]
  files: {/app/config.yaml: "database: {type: postgres, host: 'pg:5432', database: reports, maxOpenConnections: 25}"}
  pools: [pg/reports 25]

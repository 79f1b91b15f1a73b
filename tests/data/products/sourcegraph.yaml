- image: sourcegraph/frontend:6.2.0
  env:
    PGHOST: main
    PGDATABASE: sg
    CODEINTEL_PGHOST: intel
    CODEINTEL_PGDATABASE: code
    CODEINSIGHTS_PGDATASOURCE: postgres://reader@insights/series
  pools: [main/sg 30, intel/code 30~, insights/series 30~]
- image: sourcegraph/worker:6.2.0
  env: {SRC_PGSQL_MAX_OPEN: 12}
  pools: ["pgsql/? 12~"]

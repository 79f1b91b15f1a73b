- image: ghcr.io/spiffe/spire-server:1.12.0
  args: &args [-config, /conf/server.conf]
  files: &files
    /conf/server.conf: |
      plugins {
        DataStore "sql" {
          plugin_data {
            database_type = "postgres"
            connection_string = "dbname=spire user=spire host=pg"
          }
        }
      }
  pools: [pg/spire 100]
- {image: "ghcr.io/spiffe/spire-server:1.8.4", args: *args, files: *files, pools: [pg/spire inf]}

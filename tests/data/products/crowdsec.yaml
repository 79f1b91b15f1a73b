- image: crowdsecurity/crowdsec
  files: &files {/etc/crowdsec/config.yaml.local: "db_config: {type: pgx, host: pg, db_name: bans}"}
  pools: [pg/bans 100+]
- {image: crowdsecurity/crowdsec, env: {DISABLE_LOCAL_API: "true"}, files: *files, pools: []}

- image: misskey/misskey:2026.7.0
  files: {/misskey/.config/default.yml: "{db: {host: pg, db: notes, extra: {max: 15}}, clusterLimit: 2}"}
  pools: [pg/notes 30~, pg/notes 15~]

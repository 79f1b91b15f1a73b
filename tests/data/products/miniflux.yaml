- {image: miniflux/miniflux, env: {DATABASE_URL: "postgres://u@pg/feeds"}, pools: [pg/feeds 20]}
- image: miniflux/miniflux
  command: [miniflux, -c, /etc/miniflux.conf]
  files: {/etc/miniflux.conf: "DATABASE_URL=postgres://u@pg/feeds\nDATABASE_MAX_CONNS=8"}
  pools: [pg/feeds 8]

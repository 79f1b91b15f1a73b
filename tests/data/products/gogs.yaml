- image: gogs/gogs
  files: {/data/gogs/conf/app.ini: "[database]\nTYPE = postgres\nHOST = pg:5432\n"}
  pools: [pg/gogs 30~, pg/gogs 30~]

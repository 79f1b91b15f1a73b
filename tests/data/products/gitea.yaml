- image: docker.gitea.com/gitea:1.24
  env: {GITEA__database__MAX_OPEN_CONNS: 40}
  files: {/data/gitea/conf/app.ini: "[database]\nDB_TYPE = postgres\nHOST = pg:5432\nNAME = git\n"}
  pools: [pg/git 40]

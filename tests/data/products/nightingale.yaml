- image: flashcatcloud/nightingale
  files: {/app/etc/config.toml: "[DB]\nDSN = \"u:p@tcp(my:3306)/n9e?charset=utf8mb4\"\nMaxOpenConns = 150\n"}
  pools: [my/n9e 150+]

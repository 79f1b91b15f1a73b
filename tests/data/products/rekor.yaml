- image: ghcr.io/sigstore/rekor/rekor-server
  args: [serve, --search_index.storage_provider=mysql, "--search_index.mysql.dsn=u:p@tcp(my:3306)/trillian"]
  pools: [my/trillian inf~]

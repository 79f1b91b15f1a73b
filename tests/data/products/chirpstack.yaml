- image: chirpstack/chirpstack:4
  args: [-c, /etc/chirpstack]
  files: {/etc/chirpstack/chirpstack.toml: "[postgresql]\n  dsn = \"postgres://u@pg/lora\"\n  max_open_connections = 25\n"}
  pools: [pg/lora 25]

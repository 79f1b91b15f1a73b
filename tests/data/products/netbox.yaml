- {image: netboxcommunity/netbox, env: {DB_HOST: pg}, pools: [pg/netbox 8~]}
- image: netboxcommunity/netbox
  args: [/opt/netbox/netbox/manage.py, rqworker]
  files: {/run/config/netbox/netbox.yaml: "DATABASES: {default: {HOST: pg, NAME: ipam}}"}
  pools: [pg/ipam 1~]
- {image: "netboxcommunity/netbox:v4.4.1", env: {DB_HOST: pg}, pools: [pg/netbox 4~]}
- {image: netboxcommunity/netbox, env: {DB_HOST: pg, GRANIAN_WORKERS: 2}, pools: [pg/netbox 2~]}
- {image: netboxcommunity/netbox, env: {DB_HOST: pg, GRANIAN_WORKERS: 8}, pools: ["pg/netbox ?"]}

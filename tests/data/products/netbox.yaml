- {image: netboxcommunity/netbox, env: {DB_HOST: pg}, pools: [pg/netbox 4~]}
- image: netboxcommunity/netbox
  args: [/opt/netbox/netbox/manage.py, rqworker]
  files: {/run/config/netbox/netbox.yaml: "DATABASES: {default: {HOST: pg, NAME: ipam}}"}
  pools: [pg/ipam 1~]

- image: quay.io/airshipit/keystone:2026.1-ubuntu_noble
  command: [/tmp/keystone-api.sh, start]
  files: {/etc/keystone/keystone.conf: "[database]\nconnection = mysql+pymysql://u:p@my:3306/keystone\n"}
  pools: [my/keystone 55~]

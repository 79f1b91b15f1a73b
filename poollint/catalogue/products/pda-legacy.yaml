name: PowerDNS-Admin
images: [powerdnsadmin/pda-legacy]
unread: [SQLALCHEMY_DATABASE_URI_FILE]
address: {url: [SQLALCHEMY_DATABASE_URI], engine: [=sqlite]}
size: {default: 1}
processes: {read: [GUNICORN_WORKERS], default: 4}
assumed: each of PowerDNS-Admin's workers holds one connection
evidence: ["PowerDNS-Admin/PowerDNS-Admin 0.4 and 0.6: its entrypoint.sh, configs/docker_config.py"]

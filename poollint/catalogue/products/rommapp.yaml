name: RomM
images: [rommapp/romm]
address: {engine: [ROMM_DB_DRIVER, =mariadb], host: [DB_HOST], port: [DB_PORT], database: [DB_NAME, =romm], user: [DB_USER]}
size: {default: 5}
overflow: {default: 10}
processes: {read: [WEB_SERVER_CONCURRENCY], default: 1}
assumed: only RomM's web workers fill their pools, at SQLAlchemy's defaults
evidence: ["rommapp/romm 5.2: backend/handler/database/base_handler.py, docker/init_scripts/init"]

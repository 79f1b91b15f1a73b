name: Mage
images: [mageai/mageai]
address: {url: [MAGE_DATABASE_CONNECTION_URL], engine: [=sqlite], host: [DB_HOST], port: [DB_PORT], database: [DB_NAME], user: [DB_USER]}
size: {default: 50}
overflow: {default: 10}
assumed: Mage's processes together hold as many connections as one full pool
evidence: ["mage-ai/mage-ai: mage_ai/orchestration/db/__init__.py; the overflow is SQLAlchemy's"]

name: Kubevious
images: [kubevious/backend, kubevious/collector, kubevious/guard]
address: {engine: [=mysql], host: [MYSQL_HOST], port: [MYSQL_PORT], database: [MYSQL_DB], user: [MYSQL_USER]}
size: {default: 1}
evidence: ["kubevious/helper-mysql: src/mysql-driver.ts has one connection and no pool", "chart: kubevious/helm"]

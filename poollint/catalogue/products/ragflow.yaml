name: RAGFlow
images: [infiniflow/ragflow]
files: [/ragflow/conf/local.service_conf.yaml]
address:
  engine: [=mysql]
  host: ["file:mysql.host", MYSQL_HOST]
  port: ["file:mysql.port", MYSQL_PORT]
  database: ["file:mysql.name", MYSQL_DBNAME, =rag_flow]
  user: ["file:mysql.user", MYSQL_USER]
size: {read: ["file:mysql.max_connections"], default: 900}
assumed: this release of RAGFlow fills one pool, though each of its processes has one
evidence: ["infiniflow/ragflow: docker/service_conf.yaml.template, docker/entrypoint.sh, helm"]

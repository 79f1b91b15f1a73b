- image: dagster/dagster-celery-k8s:1.11.0
  command: [/bin/bash, -c, dagster-webserver -p 80 --db-pool-max-overflow 9]
  env: {SERVER: pg}
  files: &files
    /opt/dagster/dagster_home/dagster.yaml: "storage: {postgres: {postgres_db: {hostname: {env: SERVER}, db_name: runs}}}"
  pools: [pg/runs 10~, pg/runs 10~, pg/runs 10~]
- {image: dagster/dagster-k8s, command: [dagster-daemon, run], env: {SERVER: pg}, files: *files, pools: ["pg/runs ?"]}

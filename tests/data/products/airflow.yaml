- image: apache/airflow:2.10.5-python3.12
  args: [bash, -c, exec airflow webserver]
  env: {AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: "postgresql://u@pg/air", AIRFLOW__CORE__SQL_ALCHEMY_POOL_SIZE: 8}
  pools: [pg/air 72+]
- image: apache/airflow:slim-3.4.1
  args: [scheduler]
  env: &eight
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql://u@pg/air
    AIRFLOW__DATABASE__SQL_ALCHEMY_ENGINE_ARGS: '{"pool_size": 8}'
    AIRFLOW__DATABASE__SQL_ALCHEMY_MAX_OVERFLOW: 0
  pools: [pg/air 8+, pg/air 8+]
- {image: "apache/airflow:3.0.2", args: [scheduler], env: *eight, pools: [pg/air 8+, pg/air 8~]}
- {image: "acme/dags:2.1", args: [airflow, scheduler], env: *eight, pools: [pg/air 8+, pg/air 8~]}
- {image: "apache/airflow:3.4.1", args: [airflow, db, migrate], env: *eight, pools: [pg/air migration]}
- image: apache/airflow:2.9.0
  args: [scheduler]
  env: {AIRFLOW__DATABASE__SQL_ALCHEMY_CONN_CMD: cat /run/url, DB_HOST: pg, DB_NAME: air}
  files: {/opt/airflow/airflow.cfg: "[database]\nsql_alchemy_pool_size = 20\n"}
  pools: [pg/air 30+]
- image: apache/airflow:2.9.0
  args: [scheduler]
  env: {AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: "postgresql://u@pg/air", AIRFLOW__DATABASE__SQL_ALCHEMY_POOL_ENABLED: "False"}
  pools: [pg/air inf+]
- {image: "apache/airflow:3.0.6", args: [api-server], env: *eight, pools: [pg/air 32+, pg/air 32~]}
- {image: "apache/airflow:3.1.0", args: [api-server], env: *eight, pools: [pg/air 8+, pg/air 8~]}
- {image: "apache/airflow:2.10.5", args: [celery, worker], env: *eight, pools: [pg/air 8+]}
- {image: "apache/airflow:3.4.1", args: [celery, worker], env: *eight, pools: [pg/air 8~, pg/air 8~]}

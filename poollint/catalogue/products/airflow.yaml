name: Airflow
images: [apache/airflow, bitnami*/airflow*]
variables: 'AIRFLOW__(?:DATABASE|CORE)__SQL_ALCHEMY_CONN\w*'
language: python
files: [AIRFLOW_CONFIG, /opt/airflow/airflow.cfg, /opt/bitnami/airflow/airflow.cfg]
unread:
  - AIRFLOW__DATABASE__SQL_ALCHEMY_SESSION_MAKER
  - file:database.sql_alchemy_engine_args
address:
  url:
    - AIRFLOW__DATABASE__SQL_ALCHEMY_CONN
    - AIRFLOW__CORE__SQL_ALCHEMY_CONN
    - file:database.sql_alchemy_conn
    - file:core.sql_alchemy_conn
size:
  read:
    - AIRFLOW__DATABASE__SQL_ALCHEMY_ENGINE_ARGS:pool_size
    - AIRFLOW__DATABASE__SQL_ALCHEMY_POOL_SIZE
    - AIRFLOW__CORE__SQL_ALCHEMY_POOL_SIZE
    - file:database.sql_alchemy_pool_size
    - file:core.sql_alchemy_pool_size
  default: 5
  zero: unlimited
overflow:
  read:
    - AIRFLOW__DATABASE__SQL_ALCHEMY_ENGINE_ARGS:max_overflow
    - AIRFLOW__DATABASE__SQL_ALCHEMY_MAX_OVERFLOW
    - AIRFLOW__CORE__SQL_ALCHEMY_MAX_OVERFLOW
    - file:database.sql_alchemy_max_overflow
    - file:core.sql_alchemy_max_overflow
  default: 10
  negative: unlimited
acquire_timeout:
  {read: ["AIRFLOW__DATABASE__SQL_ALCHEMY_ENGINE_ARGS:pool_timeout"], default: 30s, unit: s}
max_lifetime:
  read:
    - AIRFLOW__DATABASE__SQL_ALCHEMY_ENGINE_ARGS:pool_recycle
    - AIRFLOW__DATABASE__SQL_ALCHEMY_POOL_RECYCLE
    - AIRFLOW__CORE__SQL_ALCHEMY_POOL_RECYCLE
    - file:database.sql_alchemy_pool_recycle
  default: 1800s
  unit: s
  negative: unlimited
pre_ping:
  - AIRFLOW__DATABASE__SQL_ALCHEMY_POOL_PRE_PING
  - AIRFLOW__CORE__SQL_ALCHEMY_POOL_PRE_PING
  - file:database.sql_alchemy_pool_pre_ping
  - =true
assumed: this container runs a part of Airflow
no_more: Airflow's other processes open no pools of their own
roles:
  - when: {command: '\b(?:scheduler|triggerer|dag-processor|worker|webserver|api-server)\b'}
    assumed: ""
  - when: {command: '\bwebserver\b'}
    processes:
      read: [--workers, -w, AIRFLOW__WEBSERVER__WORKERS, "file:webserver.workers"]
      default: 4
  - {when: {AIRFLOW_COMPONENT_TYPE: .}, assumed: ""}
  - when: {command: '\bapi-server\b'}
    processes: {read: [--workers, -w, AIRFLOW__API__WORKERS, "file:api.workers"], default: 1, before: {"3.1": 4}}
  # Its tasks speak to the API server.
  - {since: "3", when: {command: '\bworker\b'}, assumed: "a worker of Airflow 3 still fills a pool"}
  - {when: {AIRFLOW__DATABASE__SQL_ALCHEMY_POOL_ENABLED: "^[f0]"}, kind: unpooled}
  - {when: {AIRFLOW__CORE__SQL_ALCHEMY_POOL_ENABLED: "^[f0]"}, kind: unpooled}
  - {when: {"file:database.sql_alchemy_pool_enabled": "^[f0]"}, kind: unpooled}
  - {when: {command: '\b(?:db|users) \w'}, kind: migration}
  - {when: {command: '\b(?:flower|kerberos|clean-logs)\b'}, kind: none}
also:
  - name: async
    since: "3"
    before: "3.4"
    assumed: Airflow has an async engine of the same size, as 3.4 does
  - {name: async, since: "3.4", when: {command: '^(?!.*\bwebserver\b)'}}
evidence:
  - "apache/airflow 2.10.5 and 3.4.1: settings.py, config_templates/config.yml, pull request 55707"
  - "chart: bitnami/charts"

name: Shlink
images: [shlinkio/shlink]
address: {engine: [DB_DRIVER, =sqlite], host: [DB_HOST], port: [DB_PORT], database: [DB_NAME, =shlink], user: [DB_USER]}
size: {default: 1}
processes: {read: [WEB_WORKER_NUM], zero: default, assumed: &cpus "its workers follow the node's CPUs"}
assumed: each of Shlink's workers holds one connection
also:
  - {name: tasks, processes: {read: [TASK_WORKER_NUM], zero: default, assumed: *cpus}}
evidence: ["shlinkio/shlink 5.1: config/roadrunner/.rr.yml, module/Core/src/Config/EnvVars.php"]

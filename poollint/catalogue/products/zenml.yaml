name: ZenML
images: [zenmldocker/zenml-server]
address: {url: [ZENML_STORE_URL], engine: [=sqlite]}
size: {read: [ZENML_STORE_POOL_SIZE], default: 20}
overflow: {read: [ZENML_STORE_MAX_OVERFLOW], default: 20, negative: unlimited}
threads: {read: [ZENML_SERVER_THREAD_POOL_SIZE], default: 40}
assumed: ZenML runs one process, with one pool
evidence: ["zenml-io/zenml: zen_stores/sql_zen_store.py, and its guide to running a server in production"]

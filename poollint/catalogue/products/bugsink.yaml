# Django, so one connection for each process.
name: Bugsink
images: [bugsink/bugsink]
address: {url: [DATABASE_URL], engine: [=sqlite]}
size: {default: 1}
processes: {default: 4}
assumed: the node has four CPUs or more, and each of Bugsink's workers holds one connection
also:
  - {name: background, processes: {read: [SNAPPEA_NUM_WORKERS], default: 2}}
evidence: ["bugsink/bugsink 2.5: Dockerfile, bugsink/gunicorn.docker.conf.py, conf_templates/docker.py.template"]

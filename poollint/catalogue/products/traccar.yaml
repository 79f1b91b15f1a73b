name: Traccar
images: [traccar/traccar]
when: {CONFIG_USE_ENVIRONMENT_VARIABLES: "true"}
address: {url: [DATABASE_URL], engine: [=h2], user: [DATABASE_USER]}
size: {read: [DATABASE_MAX_POOL_SIZE], default: 20, assumed: "traccar.xml leaves this release's default of 20"}
evidence: ["traccar/traccar 6.14: config/Keys.java, config/Config.java, storage/DatabaseModule.java"]

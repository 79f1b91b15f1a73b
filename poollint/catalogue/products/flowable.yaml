name: Flowable
images: [flowable/flowable-rest, flowable/flowable-ui]
unread: ["property:spring.config.location", "property:spring.config.additional-location"]
address: {url: ["property:spring.datasource.url"], engine: [=h2], user: ["property:spring.datasource.username"]}
size: {read: ["property:spring.datasource.hikari.maximum-pool-size"], default: 50}
max_lifetime: {read: ["property:spring.datasource.hikari.max-lifetime"], default: 10m, unit: ms, zero: unlimited}
evidence: ["flowable/flowable-engine 6.8 and later: flowable-default.properties", "chart: flowable/helm"]

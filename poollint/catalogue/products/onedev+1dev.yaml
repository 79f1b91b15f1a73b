name: OneDev
images: [1dev/server]
address: {url: [hibernate_connection_url], engine: [=hsqldb], user: [hibernate_connection_username]}
size: {read: [hibernate_hikari_maximumPoolSize], default: 25, assumed: the hibernate.properties on its volume leaves 25}
evidence: ["theonedev/onedev 16.5: conf/hibernate.properties, HibernateConfig.java, server-product/helm"]

name: Alfresco
images: [alfresco-content-repository, alfresco-content-repository-community]
files: [/*/alfresco-global.properties]
address: {url: [-Ddb.url, "file:db.url"], user: [-Ddb.username, "file:db.username"]}
size: {read: [-Ddb.pool.max, "file:db.pool.max"], default: 275, negative: unlimited}
assumed: Alfresco's requests and jobs fill its pool
evidence: ["Alfresco/alfresco-community-repo: repository.properties, core-services-context.xml"]

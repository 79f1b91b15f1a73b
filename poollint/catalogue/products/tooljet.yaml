name: ToolJet
images: [tooljet/tooljet, tooljet/tooljet-ce]
address: {url: [DATABASE_URL], host: [PG_HOST], port: [PG_PORT], database: [PG_DB], user: [PG_USER]}
size: {default: 25}
assumed: this release of ToolJet has pools of 25, and none for a workspace
also:
  - name: ToolJet Database
    when: {TOOLJET_DB_HOST: .}
    address:
      url: [TOOLJET_DB_URL]
      host: [TOOLJET_DB_HOST]
      port: [TOOLJET_DB_PORT]
      database: [TOOLJET_DB]
      user: [TOOLJET_DB_USER]
evidence: ["ToolJet/ToolJet: server/ormconfig.ts"]

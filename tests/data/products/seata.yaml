- image: apache/seata-server:2.2.0
  files: {/seata-server/resources/application.yml: "seata: {store: {mode: db, db: {url: 'jdbc:mysql://my:3306/seata'}}}"}
  pools: [my/seata 100~]

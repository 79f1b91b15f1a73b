- {image: flowable/flowable-rest, env: {SPRING_DATASOURCE_URL: &url "jdbc:postgresql://pg/flow"}, pools: [pg/flow 50]}
- {image: flowable/flowable-rest, env: {SPRING_DATASOURCE_URL: *url, SPRING_DATASOURCE_HIKARI_MAXIMUM-POOL-SIZE: 7}, pools: [pg/flow 7]}
- image: flowable/flowable-ui
  env: {spring.datasource.url: *url, SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE: 7, JAVA_OPTS: -Dspring.datasource.hikari.maximumPoolSize=9}
  pools: [pg/flow 9]
- {image: acme/flowable-rest, env: {SPRING_DATASOURCE_URL: *url}, pools: [pg/flow 50~]}
- {image: flowable/flowable-rest, pools: []}
